package workers

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"golang.org/x/sync/errgroup"

	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/workers/change"
	"tailrace/workers/ends"
	"tailrace/workers/pipeline"
	"tailrace/workers/source/cdc"
)

// runner looks after one generation of one job: running, paused or on its way out.
type runner struct {
	Config
	worker *store.Worker
	job    store.Job
	log    *slog.Logger
	ended  <-chan struct{}

	// unusable is why the job has no ends, if it has none.
	unusable error
	ends     ends.Ends
	keeper   *cdc.Keeper
	history  pipeline.History

	requested chan struct{}
	releases  chan release

	// mu guards condition and changed, which is closed and replaced whenever the condition is.
	mu        sync.Mutex
	condition condition
	changed   chan struct{}

	reporter reporter
	journal  journal
}

// condition is what the runner's goroutines tell each other.
type condition struct {
	// pipeline is set while a run is open, and failure from a run's end until the next one is open.
	pipeline *pipeline.Pipeline
	failure  error
	standing cdc.Standing
	// careFailure is why the source could not be looked after.
	careFailure error
	// slotReleased is set from when Tailrace drops the slot until a new one is in use. notice says why it did.
	slotReleased bool
	notice       string
	// stall says what the job is stuck on, if anything.
	stall *change.Fault
}

func newRunner(config Config, worker *store.Worker, job store.Job, ended <-chan struct{}) *runner {
	return &runner{
		Config: config, worker: worker, job: job, log: config.Log.With("job", job.Name, "job_id", job.ID), ended: ended,
		requested: make(chan struct{}, 1), releases: make(chan release), changed: make(chan struct{}),
		condition: condition{slotReleased: job.SlotReleased},
	}
}

func (r *runner) stopping() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

var errForgotten = errors.New("the job is gone")

func (r *runner) run(ctx context.Context) (err error) {
	defer change.Recover(&err)
	if err := r.recallStatus(ctx); err != nil {
		return err
	}
	err = r.resolveEnds(ctx)
	r.keeper = cdc.NewKeeper(r.ends.Source)
	defer r.keeper.Close()
	duties := []func(context.Context) error{r.supervise, r.careForSource, r.serveRequests, r.keepReporting, r.watchForStalls}
	switch {
	case change.AsFault(err) != nil:
		logFailure(r.log, "the job needs attention", err)
		r.unusable = err
		r.update(func(c *condition) { c.failure = err })
		duties = []func(context.Context) error{r.serveRequests, r.keepReporting}
	case err != nil:
		return err
	case r.job.Desired == store.Deleted:
		duties = []func(context.Context) error{r.tearDown, r.keepReporting}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, duty := range duties {
		group.Go(func() (err error) {
			defer change.Recover(&err)
			return duty(ctx)
		})
	}
	if err := group.Wait(); !errors.Is(err, errForgotten) {
		return err
	}
	return nil
}

func (r *runner) resolveEnds(ctx context.Context) error {
	source, err := r.connection(ctx, r.job.Spec.Source.Connection)
	if err != nil {
		return err
	}
	target, err := r.connection(ctx, r.job.Spec.Target.Connection)
	if err != nil {
		return err
	}
	if r.ends, err = ends.Resolve(r.Dialer, r.job.ID, r.job.Spec, source, target); err != nil {
		return &change.Fault{Cause: err.Error(), Fix: "Correct the connection."}
	}
	return nil
}

func (r *runner) connection(ctx context.Context, name string) (spec.Connection, error) {
	connection, err := r.Store.Connection(ctx, r.job.OrgID, name)
	if errors.Is(err, store.ErrWrongKey) {
		err = &change.Fault{Cause: err.Error()}
	}
	return connection.Spec, err
}

func (r *runner) update(apply func(*condition)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	apply(&r.condition)
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *runner) observe() (condition, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.condition, r.changed
}
