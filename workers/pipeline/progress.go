package pipeline

import (
	"context"
	"time"

	"tailrace/workers/change"
)

// progress is what the loop last committed. It never changes once it is published.
type progress struct {
	offset change.Offset
	tables []TableProgress
	// outdated is closed when there is a newer one.
	outdated chan struct{}
}

// TableProgress is one table's condition.
type TableProgress struct {
	Shape         *change.Shape
	Counts        *Counts
	EstimatedRows int64
	// Current is set if the table is at the same source transaction as the others.
	Current bool
	// Err is why it is not. Unless that is a change.Fault, it will pass.
	Err        error
	StaleSince time.Time

	phase change.Phase
	from  change.Offset
}

func (p *Pipeline) publish(tablesChanged bool) {
	last := p.progress.Load()
	if !tablesChanged && last.offset == p.reached {
		return
	}
	next := &progress{offset: p.reached, tables: last.tables, outdated: make(chan struct{})}
	if tablesChanged {
		next.tables = nil
		for _, t := range p.sortedTables() {
			if t.Phase != change.Retired {
				next.tables = append(next.tables, t.progress())
			}
		}
	}
	p.progress.Store(next)
	close(last.outdated)
}

func (t *table) progress() TableProgress {
	progress := TableProgress{
		Shape: t.Shape, Counts: t.counts, EstimatedRows: t.EstimatedRows, StaleSince: t.staleSince, phase: t.Phase, from: t.From,
	}
	switch {
	case t.Phase == change.Failed:
		progress.Err = t.Fault
	case t.Phase == change.Copying && t.copy == nil && t.obstacle() != nil:
		progress.Err = t.obstacle()
	default:
		progress.Err = t.setback
	}
	return progress
}

func (p *progress) isCurrent(t *TableProgress) bool {
	return t.phase == change.Streaming && t.from <= p.offset
}

// Tables lists the job's tables by name. It may be called from any goroutine, as may the methods below.
func (p *Pipeline) Tables() []TableProgress {
	now := p.progress.Load()
	tables := make([]TableProgress, len(now.tables))
	for i, t := range now.tables {
		t.Current = now.isCurrent(&t)
		tables[i] = t
	}
	return tables
}

// Lag is the age of the oldest source commit that has been read and is not yet in the target.
func (p *Pipeline) Lag() time.Duration {
	oldest := p.queue.oldest()
	if oldest == 0 {
		return 0
	}
	return max(0, time.Since(time.UnixMicro(oldest)))
}

// Batches counts the batches that the loop has begun. Unlike the checkpoint, it moves within a huge transaction.
func (p *Pipeline) Batches() int64 { return p.queue.taken.Load() }

// Transferring reports whether a copy's rows should be moving, as they do not while a key is built or a merge runs.
func (p *Pipeline) Transferring() bool { return p.partsUnderWay.Load() > 0 }

// await returns once done says so of what has been committed.
func (p *Pipeline) await(ctx context.Context, done func(*progress) (bool, error)) error {
	for {
		now := p.progress.Load()
		if ok, err := done(now); ok || err != nil {
			return err
		}
		select {
		case <-now.outdated:
		case <-p.stopped:
			return ErrStopped
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
