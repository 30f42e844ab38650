package workers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"tailrace/store"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
	"tailrace/workers/pipeline"
)

// wake tells the runner that it has requests.
func (r *runner) wake() {
	select {
	case r.requested <- struct{}{}:
	default:
	}
}

// serveRequests answers requests side by side, and stops work on those whose callers have given up.
func (r *runner) serveRequests(ctx context.Context) error {
	var working sync.WaitGroup
	defer working.Wait()
	started := map[string]context.CancelFunc{}
	for {
		var recheck <-chan time.Time
		if len(started) > 0 {
			recheck = time.After(time.Second)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-r.requested:
		case <-recheck:
		}
		requests, err := r.worker.Requests(ctx, r.job)
		if err != nil {
			continue // The scheduler wakes the runner again while a request is open.
		}
		open := map[string]context.CancelFunc{}
		for _, request := range requests {
			if open[request.ID] = started[request.ID]; open[request.ID] == nil {
				open[request.ID] = r.startRequest(ctx, request, &working)
			}
			delete(started, request.ID)
		}
		for _, cancel := range started {
			cancel()
		}
		started = open
	}
}

func (r *runner) startRequest(ctx context.Context, request store.Request, working *sync.WaitGroup) context.CancelFunc {
	ctx, cancel := context.WithCancel(ctx)
	working.Go(func() {
		answer, err := r.answer(ctx, request)
		if err != nil {
			answer = refusal(err)
		}
		// The caller may ask for the status next, which should not be older than the answer.
		for ctx.Err() == nil && (r.saveStatus(ctx) != nil || r.worker.Answer(ctx, r.job, request.ID, answer) != nil) {
			sleep(ctx, time.Second)
		}
	})
	return cancel
}

func (r *runner) answer(ctx context.Context, request store.Request) (answer store.Answer, err error) {
	defer change.Recover(&err)
	if r.unusable != nil {
		return answer, r.unusable
	}
	switch request.Kind {
	case store.Wait:
		return answer, r.catchUp(ctx)
	case store.Verify:
		if answer.Verification, err = r.verify(ctx); err == nil && ctx.Err() == nil {
			r.journal.verified(*answer.Verification)
		}
		return answer, err
	case store.Resync:
		return answer, r.resync(ctx, request.Table)
	case store.ReleaseSlot:
		return answer, r.releaseSlot(ctx, "")
	default:
		return answer, fmt.Errorf("this worker does not know the request %q", request.Kind)
	}
}

var errPaused = &change.Fault{Cause: "The job is paused.", Fix: "Resume it."}

// stoppedError is why a job has no run to ask.
type stoppedError struct{ error }

func (e stoppedError) Unwrap() error { return e.error }

// withRun calls use with the job's run, and with the next one if that ends first. It waits through the failures
// that patient allows.
func (r *runner) withRun(ctx context.Context, patient func(error) bool, use func(*pipeline.Pipeline) error) error {
	for {
		now, changed := r.observe()
		switch {
		case r.job.Desired != store.Running:
			return stoppedError{errPaused}
		case now.pipeline != nil:
			if err := use(now.pipeline); err == nil || !now.pipeline.Ending() && !patient(err) {
				return err
			}
		case now.failure != nil && !patient(now.failure):
			return stoppedError{now.failure}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func impatient(error) bool { return false }

func (r *runner) catchUp(ctx context.Context) error {
	passing := func(err error) bool { return change.AsFault(err) == nil }
	err := r.withRun(ctx, passing, func(run *pipeline.Pipeline) error { return run.CatchUp(ctx) })
	if now, _ := r.observe(); err == nil && (now.standing.Slot == nil || !now.standing.Slot.Active || now.standing.Waiting != "") {
		_ = r.inspectSlot(ctx) // Only the status gains by it.
	}
	return err
}

// resync of a whole job that cannot run starts from a new slot, which is the cure for a lost one.
func (r *runner) resync(ctx context.Context, table string) error {
	err := r.withRun(ctx, impatient, func(run *pipeline.Pipeline) error {
		return run.Resync(ctx, func(name change.Name) bool { return table == "" || pgsql.Show(name) == table })
	})
	_, stopped := errors.AsType[stoppedError](err)
	switch {
	case stopped && table == "" && r.job.Desired == store.Running:
		return r.releaseSlot(ctx, "")
	case errors.Is(err, pipeline.ErrNoSuchTable) && table == "":
		return nil
	case errors.Is(err, pipeline.ErrNoSuchTable):
		return &change.Fault{Cause: fmt.Sprintf("The job has no table %s.", table), Fix: "See its tables: tailrace status " + r.job.Name}
	default:
		return err
	}
}
