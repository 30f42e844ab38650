package workers

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
	"tailrace/workers/target/postgres"
)

const (
	// blockedAfter is how long a wait for a lock may last. Any other write gets unresponsiveAfter, as it may be slow.
	blockedAfter      = 5 * time.Second
	unresponsiveAfter = 30 * time.Second
)

var (
	errTargetUnresponsive = &change.Fault{
		Cause: "Changes are waiting, and the target has taken none for more than 30 seconds.",
		Fix: "-- Check that the target is up and has disk space, and see what the job is doing there:\n" +
			"SELECT pid, state, wait_event, query_start FROM pg_stat_activity WHERE application_name LIKE 'tailrace%';",
	}
	errCopyUnresponsive   = &change.Fault{Cause: "A copy has moved no row for more than 30 seconds.", Fix: errTargetUnresponsive.Fix}
	errSourceUnresponsive = &change.Fault{
		Cause: "The source has not answered for more than 30 seconds.", Fix: "Check that the source is up, and the network to it.",
	}
)

// standstill times how long a count has stayed the same while there was work to do.
type standstill struct {
	count int64
	since time.Time
}

func (s *standstill) lasted(count int64, hasWork bool, now time.Time) time.Duration {
	if !hasWork || count != s.count || s.since.IsZero() {
		s.count, s.since = count, now
	}
	return now.Sub(s.since)
}

// watchForStalls notices a run that neither fails nor gets on, which would otherwise go on looking healthy.
func (r *runner) watchForStalls(ctx context.Context) error {
	target := &pgsql.Pool{Server: r.ends.Target.Server}
	defer target.Close()
	var stream, load, transfer standstill
	for r.job.Desired == store.Running && sleep(ctx, time.Second) {
		now, _ := r.observe()
		unwritten, unloaded := idleTimes(now, &stream, &load)
		unmoved := transfer.lasted(load.count, now.pipeline != nil && now.pipeline.Transferring(), time.Now())
		var stall *change.Fault
		if max(unwritten, unloaded) >= blockedAfter-time.Second {
			limited, cancel := context.WithTimeout(ctx, blockedAfter)
			stall = postgres.FindBlocker(limited, target, blockedAfter)
			cancel()
		} else {
			target.Close()
		}
		stall = cmp.Or(stall, unresponsive(unwritten, unmoved))
		if !reflect.DeepEqual(stall, now.stall) {
			r.update(func(c *condition) { c.stall = stall })
		}
	}
	return nil
}

func unresponsive(unwritten, unmoved time.Duration) *change.Fault {
	switch {
	case unwritten >= unresponsiveAfter:
		return errTargetUnresponsive
	case unmoved >= unresponsiveAfter:
		return errCopyUnresponsive
	default:
		return nil
	}
}

// idleTimes counts a run that is still opening as a load, since that too can wait for the target.
func idleTimes(now condition, stream, load *standstill) (unwritten, unloaded time.Duration) {
	var batches, copied int64
	changesWait, loading := false, now.pipeline == nil && now.failure == nil
	if run := now.pipeline; run != nil {
		batches, changesWait = run.Batches(), run.Lag() > 0
		for _, table := range run.Tables() {
			copied += table.Counts.Copied.Load()
			loading = loading || !table.Current && table.Err == nil
		}
	}
	return stream.lasted(batches, changesWait, time.Now()), load.lasted(copied, loading, time.Now())
}

// markStalled leaves alone a job that has stopped for a reason of its own. A stall is only looked for each second,
// so one whose cause has gone is dropped as soon as the job has caught up.
func markStalled(status *report.Status, now condition) {
	stall := now.stall
	if status.State == report.Streaming && status.LagSeconds == 0 {
		stall = nil
	}
	if stall == nil && errors.Is(now.careFailure, context.DeadlineExceeded) {
		stall = errSourceUnresponsive
	}
	if stall != nil && status.Error == "" && status.State != report.Paused {
		status.State, status.Stalled, status.Error, status.Fix = report.Retrying, true, stall.Cause, stall.Fix
	}
}
