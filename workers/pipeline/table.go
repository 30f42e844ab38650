package pipeline

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"tailrace/workers/change"
)

type table struct {
	change.TableState
	counts  *Counts
	written tally

	// copy is set from when the table's changes are spooled until it has caught up with them.
	copy *copying
	// staleSince is when the table stopped being kept current.
	staleSince time.Time
	// reason is why it needs another copy, until that begins.
	reason string
	// setback is the passing error that the last copy ended with.
	setback  error
	attempts int
	retryAt  time.Time
}

func (p *Pipeline) addTable(state change.TableState) *table {
	t := &table{TableState: state, counts: p.History.Counts(state.Shape.Name), staleSince: time.Now()}
	p.tables[state.Shape.Name] = t
	return t
}

// misses reports whether a record stands for changes that cannot be applied to the table as it was copied.
func (t *table) misses(r *change.Record) bool {
	return r.Op == change.Gap || r.Shape != t.Shape && r.Shape.Layout != t.Shape.Layout
}

// obstacle is what keeps a table that needs a copy from having one.
func (t *table) obstacle() error {
	if t.Blocked != nil {
		return t.Blocked
	}
	return t.Unreadable
}

func (p *Pipeline) sortedTables() []*table {
	return slices.SortedFunc(maps.Values(p.tables), func(a, b *table) int { return a.Shape.Name.Compare(b.Shape.Name) })
}

func (p *Pipeline) inPhase(phase change.Phase) []*table {
	return slices.DeleteFunc(p.sortedTables(), func(t *table) bool { return t.Phase != phase })
}

// setPhase ends whatever the table was doing.
func (p *Pipeline) setPhase(t *table, phase change.Phase) {
	if t.copy != nil {
		p.abandon(t.copy)
	}
	if t.Phase == change.Streaming {
		t.staleSince = time.Now()
	}
	t.Phase, t.Fault, t.FailedIn = phase, nil, 0
	delete(p.waiting, t)
	p.save(t)
}

func (p *Pipeline) needCopy(t *table) {
	p.setPhase(t, change.Copying)
	t.Partial, p.waiting[t] = false, true
}

// recopy is the one repair. Tables that are linked to the table cannot stream while it stands still.
func (p *Pipeline) recopy(t *table, reason string) {
	if t.Phase == change.Streaming {
		p.Log.Info("copying a table again", "schema", t.Shape.Name.Schema, "table", t.Shape.Name.Table, "because", reason)
	}
	p.needCopy(t)
	t.reason = cmp.Or(t.reason, reason) // later reasons tend to follow from the first
	for _, name := range p.linked[t.Shape.Name] {
		if other := p.tables[name]; other.Phase == change.Streaming {
			p.needCopy(other)
			other.reason = "it is linked to a table that needs a copy"
		}
	}
}

func (p *Pipeline) startStreaming(t *table, from change.Offset) {
	t.copy = nil
	p.History.forgive(t.Shape.Name)
	p.setPhase(t, change.Streaming)
	t.From, t.Streamed, t.setback, t.attempts = from, true, nil, 0
}

func (p *Pipeline) fail(t *table, fault *change.Fault) {
	p.Log.Error("a table was set aside", "schema", t.Shape.Name.Schema, "table", t.Shape.Name.Table, "cause", fault.Cause)
	p.setPhase(t, change.Failed)
	t.Fault, t.FailedIn = fault, p.Generation
}

// attach readies tables on the target, and deals with those that are not fit to be written.
func (p *Pipeline) attach(ctx context.Context, tables []*table) error {
	if len(tables) == 0 {
		return nil
	}
	states := make([]*change.TableState, len(tables))
	for i, t := range tables {
		states[i] = &t.TableState
	}
	unfit, err := p.Target.Attach(ctx, states)
	for name, why := range unfit {
		if errors.Is(why, change.ErrNeedsCopy) {
			p.recopy(p.tables[name], "the target's table is not as the job left it")
		} else if fault := change.AsFault(why); fault != nil {
			p.fail(p.tables[name], fault)
		} else {
			err = why
		}
	}
	return err
}
