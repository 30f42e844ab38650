package workers

import (
	"context"
	"errors"
	"time"

	"tailrace/store"
	"tailrace/workers/pipeline"
	"tailrace/workers/target/postgres"
)

// tidyTimeLimit is how long a deletion waits for the target, where nothing is left that does harm.
const tidyTimeLimit = 5 * time.Second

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
