// Package workers runs the jobs whose leases this process holds.
package workers

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"tailrace/internal/dial"
	"tailrace/store"
	"tailrace/workers/change"
)

// Config is what a worker needs.
type Config struct {
	Store  *store.Store
	Dialer *dial.Dialer
	// DataDir holds the changes that wait for a table's copy.
	DataDir string
	Log     *slog.Logger
}

// claimInterval is well inside a lease's lifetime.
const claimInterval = 2 * time.Second

type scheduler struct {
	Config
	worker *store.Worker
	slots  map[string]*slot
}

// slot is where one generation of a job runs.
type slot struct {
	runner *runner
	stop   context.CancelFunc
	done   chan struct{}
}

// Run works until ctx ends, and then hands its jobs back.
func Run(ctx context.Context, config Config) error {
	worker, err := config.Store.RegisterWorker(ctx)
	if err != nil {
		return err
	}
	defer worker.Close()
	s := &scheduler{Config: config, worker: worker, slots: map[string]*slot{}}
	defer s.stopAll()
	wake, clock := config.Store.Watch(ctx), time.NewTicker(claimInterval)
	defer clock.Stop()
	for {
		// While the store is away, jobs go on: their targets are what fences them.
		if err := s.reconcile(ctx); err != nil && ctx.Err() == nil {
			s.Log.Warn("cannot reach the store", "cause", err.Error())
		}
		select {
		case <-ctx.Done():
			return nil
		case <-wake:
		case <-clock.C:
		}
	}
}

func (s *scheduler) reconcile(ctx context.Context) error {
	jobs, err := s.worker.Claim(ctx)
	if err != nil {
		return err
	}
	held := map[string]bool{}
	for _, job := range jobs {
		held[job.ID] = true
		if current := s.slots[job.ID]; current == nil || current.runner.stopping() || current.runner.job.Generation != job.Generation {
			s.slots[job.ID] = s.start(ctx, job, current)
		}
	}
	for id, current := range s.slots {
		if !held[id] {
			s.retire(id, current)
		}
	}
	asked, err := s.worker.JobsWithRequests(ctx)
	for _, id := range asked {
		if held[id] {
			s.slots[id].runner.wake()
		}
	}
	return err
}

// start does not wait for the earlier generation to stop, so that one slow job holds up no other.
func (s *scheduler) start(ctx context.Context, job store.Job, earlier *slot) *slot {
	ctx, stop := context.WithCancel(ctx)
	next := &slot{runner: newRunner(s.Config, s.worker, job, ctx.Done()), stop: stop, done: make(chan struct{})}
	go func() {
		defer close(next.done)
		defer stop()
		if earlier != nil {
			earlier.stop()
			<-earlier.done
		}
		if err := next.runner.run(ctx); err != nil && ctx.Err() == nil {
			logFailure(next.runner.log, "the job's runner stopped", err)
			sleep(ctx, claimInterval)
		}
	}()
	return next
}

func (s *scheduler) retire(id string, current *slot) {
	current.stop()
	select {
	case <-current.done:
		delete(s.slots, id)
	default:
	}
}

func (s *scheduler) stopAll() {
	for _, current := range s.slots {
		current.stop()
	}
	for _, current := range s.slots {
		<-current.done
	}
}

func logFailure(log *slog.Logger, message string, err error) {
	switch bug, panicked := errors.AsType[*change.Panic](err); {
	case panicked:
		log.Error(message, "cause", err.Error(), "stack", string(bug.Stack))
	case change.AsFault(err) != nil:
		log.Error(message, "cause", err.Error())
	default:
		log.Warn(message, "cause", err.Error())
	}
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
