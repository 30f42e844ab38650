package pipeline

import (
	"context"
	"errors"

	"tailrace/workers/change"
)

// CatchUp returns once everything that the source holds now is in the target, new tables and columns included.
// If a table needs a person first, it returns that table's fault.
func (p *Pipeline) CatchUp(ctx context.Context) error {
	return p.catchUp(ctx, func(t *TableProgress) (bool, error) {
		if change.AsFault(t.Err) != nil {
			return false, &change.TableError{Table: t.Shape.Name, Err: t.Err}
		}
		return true, nil
	})
}

// catchUp asks awaited whether to wait for a table that is not current.
func (p *Pipeline) catchUp(ctx context.Context, awaited func(*TableProgress) (bool, error)) error {
	mark, err := p.mark(ctx)
	if err != nil {
		return err
	}
	return p.await(ctx, func(now *progress) (bool, error) {
		done := now.offset >= mark
		for i := range now.tables {
			if t := &now.tables[i]; !now.isCurrent(t) {
				waits, err := awaited(t)
				if err != nil {
					return false, err
				}
				done = done && !waits
			}
		}
		return done, nil
	})
}

// mark makes sure that the loop knows the catalog as of the offset that it returns. A caller that gives up must
// not break off a query on the session that the stream depends on.
func (p *Pipeline) mark(ctx context.Context) (change.Offset, error) {
	mark, err := p.Source.Mark(p.life)
	if err != nil {
		return 0, err
	}
	if _, err := p.Source.Catalog(p.life); err != nil {
		return 0, err
	}
	return mark, p.do(ctx, p.adopt)
}

// ErrNoSuchTable says that a table is not one of the job's.
var ErrNoSuchTable = errors.New("the job has no such table")

// Resync has the chosen tables copied again. It returns once the checkpoint says so.
func (p *Pipeline) Resync(ctx context.Context, chosen func(change.Name) bool) error {
	found := false
	err := p.do(ctx, func(context.Context) error {
		for name, t := range p.tables {
			if t.Phase != change.Retired && chosen(name) {
				found, t.setback, t.attempts, t.retryAt = true, nil, 0, p.storedAt
				p.recopy(t, "a person asked for it")
			}
		}
		return nil
	})
	if err == nil && !found {
		return ErrNoSuchTable
	}
	return err
}

// Ending reports whether the run is over or about to be, so that a request's error says nothing about the request.
func (p *Pipeline) Ending() bool {
	select {
	case <-p.stopped:
		return true
	default:
		return p.life.Err() != nil
	}
}
