// Package pipeline is the one loop between a source and a target: read, batch, write, acknowledge.
package pipeline

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tailrace/workers/change"
)

// Options configure one run of a job.
type Options struct {
	Source change.Source
	Target change.Target
	// SkipFirstCopy starts a new job's tables from what the target has.
	SkipFirstCopy bool
	// Generation rises when a person changes or resumes the job, which gives failed tables another try.
	Generation int64
	// SpoolDir keeps the changes that arrive for a table while it is being copied.
	SpoolDir string
	History  *History
	Log      *slog.Logger
}

// ErrRestart asks for a new run at once, which reads again from the checkpoint.
var ErrRestart = errors.New("starting again from the checkpoint")

// Pipeline is one run. Its loop owns the tables and the target; other goroutines reach them through do.
type Pipeline struct {
	Options
	queue *queue
	tasks chan task
	group *errgroup.Group
	// life ends with the run.
	life context.Context //nolint:containedctx // Requests outlive their callers only as long as the run does.
	// stopped is closed when the loop has ended.
	stopped chan struct{}

	tables  map[change.Name]*table
	catalog *change.Catalog
	// linked has the tables that have to be copied along with each table.
	linked map[change.Name][]change.Name
	// waiting has the tables that need a copy, and loaded the copies that only have to catch up.
	waiting map[*table]bool
	loaded  []*copying
	inRound bool
	hold    *hold

	uncommitted
	// reached is how far records have been handled, and stored how far the target's checkpoint says so.
	reached, stored change.Offset
	storedAt        time.Time

	progress      atomic.Pointer[progress]
	aligning      sync.Mutex
	partsUnderWay atomic.Int32
}

// New returns a pipeline that has not started.
func New(options Options) *Pipeline {
	p := &Pipeline{
		Options: options, queue: newQueue(), tasks: make(chan task), stopped: make(chan struct{}),
		tables: map[change.Name]*table{}, waiting: map[*table]bool{},
	}
	p.progress.Store(&progress{outdated: make(chan struct{})})
	return p
}

// Run replicates until ctx ends or something fails. It calls opened once the checkpoint matches the source's log.
func (p *Pipeline) Run(ctx context.Context, opened func() error) error {
	defer p.Source.Close()
	defer p.Target.Close()
	defer p.abandonCopies()
	p.group, ctx = errgroup.WithContext(ctx)
	p.life = ctx
	p.spawn(func() error {
		defer close(p.stopped)
		if err := p.open(ctx); err != nil {
			return err
		}
		if err := opened(); err != nil {
			return err
		}
		p.spawn(func() error { return p.Source.Stream(ctx, p.queue) })
		p.spawn(func() error { return p.pollCatalog(ctx) })
		return p.setAside(ctx, p.loop(ctx))
	})
	return p.group.Wait()
}

func (p *Pipeline) spawn(work func() error) {
	p.group.Go(func() (err error) {
		defer change.Recover(&err)
		return work()
	})
}

// tick paces the work that no event prompts: retrying copies, and storing the progress of a quiet job.
const tick = 500 * time.Millisecond

func (p *Pipeline) loop(ctx context.Context) error {
	clock := time.NewTicker(tick)
	defer clock.Stop()
	for {
		tasks := p.tasks
		if p.midTransaction {
			tasks = nil
		}
		var err error
		select {
		case <-ctx.Done():
			return ctx.Err()
		case next := <-tasks:
			err = p.perform(ctx, next)
		case <-p.queue.ready:
			err = p.step(ctx)
		case <-clock.C:
			err = p.step(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// step handles whatever has arrived.
func (p *Pipeline) step(ctx context.Context) error {
	if err := p.writeBatch(ctx); err != nil || p.midTransaction {
		return err
	}
	// The batch may lack a table's records because of a catalog, so no checkpoint may pass it without that catalog.
	adjusted := p.followLatest()
	if err := p.catchUpCopies(ctx); err != nil {
		return err
	}
	if err := p.commit(ctx); err != nil {
		return err
	}
	if err := p.attach(ctx, adjusted); err != nil {
		return err
	}
	if err := p.commit(ctx); err != nil {
		return err
	}
	p.serveHold(ctx)
	return p.startRoundIfDue(ctx)
}

type task struct {
	work func(context.Context) error
	done chan struct{}
}

// ErrStopped says that the run ended before it could answer.
var ErrStopped = errors.New("the job stopped")

// do runs work in the loop, between transactions, and returns once its effect is committed. An error of work ends
// the run.
func (p *Pipeline) do(ctx context.Context, work func(context.Context) error) error {
	next := task{work: work, done: make(chan struct{})}
	select {
	case p.tasks <- next:
	case <-p.stopped:
		return ErrStopped
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-next.done:
		return nil
	case <-p.stopped:
		return ErrStopped
	}
}

func (p *Pipeline) perform(ctx context.Context, next task) error {
	if err := next.work(ctx); err != nil {
		return err
	}
	if err := p.commit(ctx); err != nil {
		return err
	}
	close(next.done)
	p.queue.signal()
	return nil
}

// background is do for the run's own goroutines, which leave it to the loop to say why it stopped.
func (p *Pipeline) background(ctx context.Context, work func(context.Context) error) {
	_ = p.do(ctx, work)
}
