package control

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/store"
)

// runWorker plays a worker's part of the store's protocol, calling step for each job on each wake-up.
func (f fixture) runWorker(step func(context.Context, *store.Worker, store.Job) error) {
	ctx := f.t.Context()
	worker, err := f.store.RegisterWorker(ctx)
	require.NoError(f.t, err)
	wake := f.store.Watch(ctx)
	var running sync.WaitGroup
	f.t.Cleanup(func() { running.Wait(); worker.Close() })
	running.Go(func() {
		for ctx.Err() == nil {
			jobs, err := worker.Claim(ctx)
			for i := 0; i < len(jobs) && err == nil; i++ {
				err = step(ctx, worker, jobs[i])
			}
			assert.True(f.t, err == nil || errors.Is(err, store.ErrLeaseLost) || ctx.Err() != nil, "the worker failed: %v", err)
			select {
			case <-wake:
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	})
}

// obey is a worker's step that does as it is told, and answers each request with reply.
func obey(reply func(store.Job, store.Request) store.Answer) func(context.Context, *store.Worker, store.Job) error {
	states := map[store.Desired]report.State{store.Running: report.Streaming, store.Paused: report.Paused}
	return func(ctx context.Context, worker *store.Worker, job store.Job) error {
		if job.Desired == store.Deleted {
			return worker.Forget(ctx, job)
		}
		if err := worker.SaveStatus(ctx, job, report.Status{State: states[job.Desired]}); err != nil {
			return err
		}
		requests, err := worker.Requests(ctx, job)
		for i := 0; i < len(requests) && err == nil; i++ {
			err = worker.Answer(ctx, job, requests[i].ID, reply(job, requests[i]))
		}
		return err
	}
}
