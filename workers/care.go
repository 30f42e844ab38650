package workers

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"tailrace/store"
	"tailrace/workers/pipeline"
)

const (
	careInterval      = time.Second
	careTimeLimit     = 30 * time.Second
	heartbeatInterval = 10 * time.Second
)

// chore is one way of keeping a job from hurting its source.
type chore struct {
	do       func(context.Context) error
	interval time.Duration

	dueAt    time.Time
	failures int
	failure  error
}

// careForSource runs whatever state the job is in. Each chore backs off by itself, so that a heartbeat that keeps
// failing does not slow the guard on the source's disk.
func (r *runner) careForSource(ctx context.Context) error {
	chores := []*chore{{do: r.capWAL}, {do: r.keeper.UnpublishKeyless}}
	if r.job.Desired == store.Running {
		chores = append(chores, &chore{do: r.keeper.Beat, interval: heartbeatInterval})
	}
	for {
		var failure error
		for _, c := range chores {
			failure = cmp.Or(failure, c.doIfDue(ctx))
		}
		r.update(func(c *condition) { c.careFailure = failure })
		if !sleep(ctx, careInterval) {
			return ctx.Err()
		}
	}
}

// doIfDue returns the outcome of the latest attempt.
func (c *chore) doIfDue(ctx context.Context) error {
	if time.Now().Before(c.dueAt) {
		return c.failure
	}
	ctx, cancel := context.WithTimeout(ctx, careTimeLimit)
	defer cancel()
	if c.failure = c.do(ctx); c.failure == nil {
		c.dueAt, c.failures = time.Now().Add(c.interval), 0
	} else {
		c.dueAt = time.Now().Add(pipeline.Backoff(c.failures, careInterval, lastRetry))
		c.failures++
	}
	return c.failure
}

func (r *runner) inspectSlot(ctx context.Context) error {
	standing, err := r.keeper.Inspect(ctx)
	if err == nil {
		r.update(func(c *condition) { c.standing = standing })
	}
	return err
}

func (r *runner) capWAL(ctx context.Context) error {
	if err := r.inspectSlot(ctx); err != nil {
		return err
	}
	now, _ := r.observe()
	slot := now.standing.Slot
	if slot == nil || slot.MaxRetainedBytes == 0 || slot.RetainedWALBytes <= slot.MaxRetainedBytes {
		return nil
	}
	notice := fmt.Sprintf("Tailrace dropped the replication slot at %s, when the source was keeping %s of WAL for it, "+
		"past max_retained_wal (%s).", time.Now().UTC().Format(time.RFC3339),
		humanize.IBytes(uint64(slot.RetainedWALBytes)), humanize.IBytes(uint64(slot.MaxRetainedBytes)))
	r.log.Error("dropping the replication slot, which is past max_retained_wal; every table will be copied again",
		"retained_bytes", slot.RetainedWALBytes, "max_retained_bytes", slot.MaxRetainedBytes)
	return r.releaseSlot(ctx, notice)
}
