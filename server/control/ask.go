package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"tailrace/store"
)

// ask puts a request to the job's worker, and turns a refusal into a Problem.
func (c *Control) ask(ctx context.Context, job store.Job, kind store.RequestKind, table string) (store.Answer, error) {
	answer, err := c.store.Ask(ctx, job, kind, table)
	if answer.Error != "" {
		return answer, problem(http.StatusConflict, answer.Error, answer.Fix)
	}
	return answer, ifNotFound(err, Problem(http.StatusNotFound, fmt.Sprintf("job %q was deleted meanwhile", job.Name)))
}

var errNoWorker = problem(http.StatusServiceUnavailable, "no worker is running this job", startWorkerFix)

// askWhileHeld is ask for work that may take any time: it gives up only if the job has no worker.
func (c *Control) askWhileHeld(ctx context.Context, job store.Job, kind store.RequestKind, table string) (store.Answer, error) {
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watcher.Go(func() {
		if c.awaitAbandoned(ctx, job) == nil {
			cancel(errNoWorker)
		}
	})
	answer, err := c.ask(ctx, job, kind, table)
	if err != nil && errors.Is(context.Cause(ctx), errNoWorker) {
		return answer, errNoWorker
	}
	return answer, err
}

// awaitAbandoned returns once the job has been without a worker for longer than a restart takes.
func (c *Control) awaitAbandoned(ctx context.Context, job store.Job) error {
	lastHeld := time.Now()
	return c.store.AwaitObservation(ctx, job, func(o store.Observation) bool {
		if o.Held {
			lastHeld = time.Now()
		}
		return time.Since(lastHeld) > c.patience.silence
	})
}
