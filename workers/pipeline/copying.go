package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"tailrace/workers/change"
)

const (
	firstCopyRetry = 500 * time.Millisecond
	lastCopyRetry  = time.Minute
)

// copying is the copy of one group of tables, as the loop sees it. Their changes are spooled from before the
// snapshot is taken, so those that it lacks are all there.
type copying struct {
	tables []*table
	// states is what the copy's goroutine may read.
	states []change.TableState
	spool  *spool
	// from is the snapshot's offset, once there is one.
	from atomic.Uint64
	// lastMiss is the latest commit with a change that could not be spooled.
	lastMiss change.Offset

	ctx       context.Context //nolint:containedctx // The loop ends the copy through it.
	cancel    context.CancelFunc
	abandoned bool
}

func (c *copying) keep(t *table, r *change.Record) {
	switch {
	case r.Position.Commit < change.Offset(c.from.Load()):
	case t.misses(r):
		c.lastMiss = r.Position.Commit
	default:
		c.spool.add(slices.Index(c.tables, t), r)
	}
}

func (t *table) isDue() bool {
	return t.obstacle() == nil && !time.Now().Before(t.retryAt)
}

// startRoundIfDue copies the tables that are waiting, under one snapshot. Rounds do not overlap.
func (p *Pipeline) startRoundIfDue(ctx context.Context) error {
	due := false
	for t := range p.waiting {
		due = due || t.isDue()
	}
	if !due || p.inRound || p.hold != nil {
		return nil
	}
	if _, err := p.Source.Catalog(ctx); err != nil {
		return err
	}
	if err := p.adopt(ctx); err != nil {
		return err
	}
	groups, err := p.regroup(ctx)
	if err != nil {
		return err
	}
	copies := p.beginCopies(ctx, groups)
	if err := p.commit(ctx); err != nil || len(copies) == 0 {
		return err
	}
	p.startRound(ctx, copies, nil)
	return nil
}

// regroup asks the target which of the tables that could be copied depend on each other.
func (p *Pipeline) regroup(ctx context.Context) ([][]change.Name, error) {
	var names []change.Name
	for _, t := range p.sortedTables() {
		if t.Phase == change.Streaming || t.Phase == change.Copying && t.obstacle() == nil {
			names = append(names, t.Shape.Name)
		}
	}
	groups, err := p.Target.Loader().Group(ctx, names)
	p.linked = map[change.Name][]change.Name{}
	for _, group := range groups {
		for _, name := range group {
			p.linked[name] = group
		}
	}
	return groups, err
}

func (p *Pipeline) beginCopies(ctx context.Context, groups [][]change.Name) (copies []*copying) {
	for _, group := range groups {
		if !slices.ContainsFunc(group, func(name change.Name) bool { return p.waiting[p.tables[name]] && p.tables[name].isDue() }) {
			continue
		}
		c := &copying{spool: &spool{dir: p.SpoolDir}}
		c.ctx, c.cancel = context.WithCancel(ctx)
		for _, name := range group {
			p.needCopy(p.tables[name])
		}
		for _, name := range group {
			t := p.tables[name]
			delete(p.waiting, t)
			t.copy = c
			t.counts.Copied.Store(0)
			p.History.noteCopy(t)
			c.tables, c.states = append(c.tables, t), append(c.states, t.TableState)
		}
		copies = append(copies, c)
	}
	return copies
}

// abandon leaves the group's tables waiting for another copy.
func (p *Pipeline) abandon(c *copying) {
	p.release(c)
	for _, t := range c.tables {
		t.copy, p.waiting[t] = nil, true
	}
}

func (p *Pipeline) release(c *copying) {
	c.abandoned = true
	c.cancel()
	c.spool.close()
}

func (p *Pipeline) abandonCopies() {
	for _, t := range p.tables {
		if t.copy != nil {
			p.abandon(t.copy)
		}
	}
}

// finishLoad takes the outcome of a group's load.
func (p *Pipeline) finishLoad(ctx context.Context, c *copying, failure error) error {
	switch {
	case c.abandoned:
		return nil
	case errors.Is(failure, change.ErrFenced):
		return failure
	case failure == nil:
		p.loaded = append(p.loaded, c)
		return p.attach(ctx, c.tables)
	}
	p.abandon(c)
	confined, _ := errors.AsType[*change.TableError](failure)
	for _, t := range c.tables {
		if fault := change.AsFault(failure); fault != nil && (confined == nil || confined.Table == t.Shape.Name) {
			p.fail(t, fault)
		} else {
			p.postpone(t, failure)
		}
	}
	return nil
}

func (p *Pipeline) postpone(t *table, setback error) {
	p.Log.Warn("a copy will be tried again", "schema", t.Shape.Name.Schema, "table", t.Shape.Name.Table, "cause", setback.Error())
	t.setback, t.retryAt = setback, time.Now().Add(Backoff(t.attempts, firstCopyRetry, lastCopyRetry))
	t.attempts++
	p.save(t)
}

// Backoff doubles from first with each attempt, up to last.
func Backoff(attempts int, first, last time.Duration) time.Duration {
	return min(first<<min(attempts, 16), last)
}
