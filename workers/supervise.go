package workers

import (
	"context"
	"errors"
	"time"

	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/workers/change"
	"tailrace/workers/pipeline"
	"tailrace/workers/source/cdc"
)

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 15 * time.Second
	// settledAfter is how long a run has to last for its failure to count as a new one.
	settledAfter = 30 * time.Second
)

// release asks the supervisor to drop the slot, which it alone can do with no run under way.
type release struct {
	notice string
	done   chan error
}

// supervise runs the job again after passing faults. After any other it waits for a person, who starts a new
// generation or has the slot released.
func (r *runner) supervise(ctx context.Context) error {
	attempts := 0
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if r.job.Desired == store.Running {
			began := time.Now()
			failure := r.runUntilReleased(ctx)
			if errors.Is(failure, store.ErrLeaseLost) || ctx.Err() != nil {
				return failure
			}
			if time.Since(began) > settledAfter {
				attempts = 0
			}
			retry = r.noteFailure(failure, attempts)
			attempts++
		}
		select {
		case <-ctx.Done():
		case <-retry:
		case order := <-r.releases:
			r.serveRelease(ctx, order)
		}
	}
	return ctx.Err()
}

func (r *runner) noteFailure(failure error, attempts int) (retry <-chan time.Time) {
	if errors.Is(failure, pipeline.ErrRestart) {
		return time.After(pipeline.Backoff(attempts, 10*time.Millisecond, time.Second))
	}
	r.update(func(c *condition) { c.failure = failure })
	if change.AsFault(failure) != nil {
		logFailure(r.log, "the job needs attention", failure)
		return nil
	}
	logFailure(r.log, "the job will be tried again", failure)
	return time.After(pipeline.Backoff(attempts, firstRetry, lastRetry))
}

func (r *runner) runUntilReleased(ctx context.Context) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var failure error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		failure = r.runPipeline(running)
	}()
	select {
	case <-ended:
		return failure
	case order := <-r.releases:
		stop()
		<-ended
		r.serveRelease(ctx, order)
		return pipeline.ErrRestart
	}
}

func (r *runner) runPipeline(ctx context.Context) (err error) {
	defer change.Recover(&err)
	epoch, err := r.worker.NextEpoch(ctx, r.job)
	if err != nil {
		return err
	}
	now, _ := r.observe()
	source, target := r.ends.ForRun(epoch)
	source.MayRestart = now.slotReleased
	run := pipeline.New(pipeline.Options{
		Source: cdc.New(source), Target: target, SkipFirstCopy: r.job.Spec.Source.Snapshot == spec.SnapshotNever,
		Generation: r.job.Generation, SpoolDir: r.DataDir, History: &r.history, Log: r.log,
	})
	defer r.update(func(c *condition) { c.pipeline = nil })
	defer r.rememberProgress()
	return run.Run(ctx, func() error {
		if now.slotReleased {
			if err := r.worker.SetSlotReleased(ctx, r.job, false); err != nil {
				return err
			}
		}
		r.update(func(c *condition) { c.pipeline, c.failure, c.slotReleased = run, nil, false })
		r.log.Info("the job is running")
		return nil
	})
}

// releaseSlot returns once the slot is gone.
func (r *runner) releaseSlot(ctx context.Context, notice string) error {
	order := release{notice: notice, done: make(chan error, 1)}
	select {
	case r.releases <- order:
		return <-order.done
	case <-ctx.Done():
		return ctx.Err()
	}
}

// serveRelease records the release first, or the next run would take the slot for lost. If the store is away, the
// source still comes first.
func (r *runner) serveRelease(ctx context.Context, order release) {
	defer close(order.done)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err := r.worker.SetSlotReleased(ctx, r.job, true)
	if !errors.Is(err, store.ErrLeaseLost) {
		r.update(func(c *condition) { c.slotReleased = true })
		err = r.keeper.ReleaseSlot(ctx)
	}
	if err == nil {
		r.journal.slotDropped(order.notice)
		r.update(func(c *condition) { c.standing, c.failure, c.notice = cdc.Standing{}, nil, order.notice })
	}
	order.done <- err
}
