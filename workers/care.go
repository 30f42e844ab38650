package workers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"tailrace/store"
	"tailrace/workers/pipeline"
	"tailrace/workers/target/postgres"
)

const (
	careInterval      = time.Second
	careTimeLimit     = 30 * time.Second
	heartbeatInterval = 10 * time.Second
	// tidyTimeLimit is how long a deletion waits for the target, where nothing is left that does harm.
	tidyTimeLimit = 5 * time.Second
)

// careForSource keeps a job from hurting its source, whatever state the job is in.
func (r *runner) careForSource(ctx context.Context) error {
	var beatAt time.Time
	for failures := 0; ; {
		limited, cancel := context.WithTimeout(ctx, careTimeLimit)
		err := r.capWAL(limited)
		if err == nil {
			err = r.keeper.UnpublishKeyless(limited)
		}
		if err == nil && r.job.Desired == store.Running && time.Since(beatAt) >= heartbeatInterval {
			if err = r.keeper.Beat(limited); err == nil {
				beatAt = time.Now()
			}
		}
		cancel()
		r.update(func(c *condition) { c.careFailure = err })
		if failures++; err == nil {
			failures = 0
		}
		if !sleep(ctx, pipeline.Backoff(failures, careInterval, lastRetry)) {
			return ctx.Err()
		}
	}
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

// tearDown keeps trying until the source is rid of the job.
func (r *runner) tearDown(ctx context.Context) error {
	for attempts := 0; ; attempts++ {
		err := r.removeJob(ctx)
		if err == nil {
			r.log.Info("the job was deleted")
			return errForgotten
		}
		if errors.Is(err, store.ErrLeaseLost) {
			return err
		}
		r.update(func(c *condition) { c.failure = err })
		if !sleep(ctx, pipeline.Backoff(attempts, firstRetry, lastRetry)) {
			return ctx.Err()
		}
	}
}

func (r *runner) removeJob(ctx context.Context) error {
	onSource, cancel := context.WithTimeout(ctx, careTimeLimit)
	defer cancel()
	if err := r.keeper.Remove(onSource); err != nil {
		return err
	}
	onTarget, cancel := context.WithTimeout(ctx, tidyTimeLimit)
	defer cancel()
	if err := postgres.Remove(onTarget, r.ends.Target); err != nil {
		logFailure(r.log, "the job's checkpoint stays in its target", err)
	}
	return r.worker.Forget(ctx, r.job)
}
