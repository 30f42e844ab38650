package workers

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/workers/change"
)

const (
	reportInterval = 500 * time.Millisecond
	// signOfLife is how often a status is saved even though it says nothing new.
	signOfLife = 3 * time.Second
)

// reporter keeps statuses in order.
type reporter struct {
	mu sync.Mutex
	// last is the latest status, and saved the latest that the store has.
	last, saved report.Status
	claimed     []store.TableName
	meter       meter
}

// recallStatus carries the tables' counts on from the job's last worker.
func (r *runner) recallStatus(ctx context.Context) (err error) {
	r.reporter.last, err = r.worker.LoadStatus(ctx, r.job)
	for _, table := range r.reporter.last.Tables {
		if schema, name, err := spec.SplitName(table.Name); err == nil {
			counts := r.history.Counts(change.Name{Schema: schema, Table: name})
			counts.Copied.Store(table.RowsCopied)
			counts.Inserts.Store(table.Inserts)
			counts.Updates.Store(table.Updates)
			counts.Deletes.Store(table.Deletes)
		}
	}
	r.reporter.meter.start(r.reporter.last, time.Now())
	r.journal.start(r.reporter.last)
	return err
}

func (r *runner) keepReporting(ctx context.Context) error {
	clock := time.NewTicker(reportInterval)
	defer clock.Stop()
	for {
		_, changed := r.observe()
		if err := r.saveStatus(ctx); errors.Is(err, store.ErrLeaseLost) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-clock.C:
		}
	}
}

// rememberProgress keeps what a run last did, for the statuses that follow its end.
func (r *runner) rememberProgress() {
	r.reporter.mu.Lock()
	defer r.reporter.mu.Unlock()
	now, _ := r.observe()
	r.reporter.last = r.describe(now, r.reporter.last)
}

func (r *runner) saveStatus(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, signOfLife)
	defer cancel()
	r.reporter.mu.Lock()
	defer r.reporter.mu.Unlock()
	now, _ := r.observe()
	status, saved := r.describe(now, r.reporter.last), r.reporter.saved
	markStalled(&status, now)
	r.reporter.meter.measure(&status)
	r.reporter.last = status
	defer r.saveHistory(ctx, status)
	fresh := time.Since(saved.UpdatedAt) < signOfLife
	if saved.UpdatedAt = status.UpdatedAt; fresh && reflect.DeepEqual(status, saved) {
		return nil
	}
	if err := r.claimTables(ctx, now); err != nil {
		return err
	}
	if err := r.worker.SaveStatus(ctx, r.job, status); err != nil {
		return err
	}
	r.reporter.saved = status
	return nil
}

// claimTables tells the store of tables that have joined or left the job, so that apply can refuse a second writer.
func (r *runner) claimTables(ctx context.Context, now condition) error {
	if now.pipeline == nil {
		return nil
	}
	var names []store.TableName
	for _, table := range now.pipeline.Tables() {
		name := r.ends.Target.TargetName(table.Shape.Name)
		names = append(names, store.TableName{Schema: name.Schema, Name: name.Table})
	}
	if slices.Equal(names, r.reporter.claimed) {
		return nil
	}
	if err := r.worker.ClaimTables(ctx, r.job, names); err != nil {
		return err
	}
	r.reporter.claimed = names
	return nil
}
