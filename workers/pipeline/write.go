package pipeline

import (
	"context"
	"errors"
	"time"

	"tailrace/workers/change"
)

// quietCommitInterval paces the checkpoints of a job with nothing to write. They keep its slot advancing, and on
// the source's own cluster each of them prompts the next.
const quietCommitInterval = 2 * time.Second

// uncommitted is what the target's open transaction holds, or will.
type uncommitted struct {
	changed bool
	// midTransaction is set while only part of a source transaction has been written.
	midTransaction bool
	newest         change.Offset
	sourceChanged  bool
	// saving has the tables whose state has changed, and counted those that have had records.
	saving  map[*table]bool
	counted []*table
}

func (p *Pipeline) writeBatch(ctx context.Context) error {
	limit := noLimit
	if p.hold != nil {
		if limit = p.hold.until; limit <= p.reached {
			return nil
		}
	}
	b, ok := p.queue.take(limit)
	if !ok {
		return nil
	}
	p.midTransaction = !b.closed
	records, err := p.route(b.records)
	if err == nil {
		err = p.write(ctx, records)
	}
	if b.closed {
		p.reached = max(p.reached, b.offset)
	}
	return err
}

// route keeps the records of streaming tables, and spools those of tables that are being copied.
func (p *Pipeline) route(records []change.Record) ([]change.Record, error) {
	kept := records[:0]
	spooled := map[*copying]bool{}
	var shape *change.Shape
	var t *table
	for i := range records {
		r := &records[i]
		if r.Shape != shape {
			shape, t = r.Shape, p.tables[r.Shape.Name]
		}
		switch {
		case t == nil:
		case t.copy != nil:
			t.copy.keep(t, r)
			spooled[t.copy] = true
		case t.Phase != change.Streaming || r.Position.Commit < t.From:
		case t.misses(r):
			p.recopy(t, "it changed in a way that the stream does not show")
		default:
			kept = append(kept, *r)
		}
	}
	for c := range spooled {
		if err := c.spool.flush(); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

func (p *Pipeline) write(ctx context.Context, records []change.Record) error {
	if len(records) == 0 {
		return nil
	}
	p.changed, p.newest = true, max(p.newest, records[len(records)-1].Position.Commit)
	p.count(records)
	return p.Target.Write(ctx, records)
}

func (p *Pipeline) count(records []change.Record) {
	var shape *change.Shape
	var t *table
	for i := range records {
		if records[i].Shape != shape {
			if shape, t = records[i].Shape, p.tables[records[i].Shape.Name]; t.written == (tally{}) {
				p.counted = append(p.counted, t)
			}
		}
		t.written[records[i].Op]++
	}
}

func (p *Pipeline) save(t *table) {
	if p.saving == nil {
		p.saving = map[*table]bool{}
	}
	p.saving[t], p.changed = true, true
}

// commit stores the checkpoint with the data, and only then lets the source forget it.
func (p *Pipeline) commit(ctx context.Context) error {
	if p.changed || p.reached > p.stored && time.Since(p.storedAt) >= quietCommitInterval {
		if err := p.Target.Commit(ctx, p.checkpoint()); err != nil {
			return err
		}
		p.stored, p.storedAt = p.reached, time.Now()
		p.Source.Acknowledge(p.stored)
	}
	for _, t := range p.counted {
		t.counts.add(t.written)
		t.written = tally{}
	}
	p.queue.writing.Store(0)
	p.publish(len(p.saving) > 0 || p.sourceChanged)
	p.uncommitted = uncommitted{}
	return nil
}

func (p *Pipeline) checkpoint() change.Checkpoint {
	checkpoint := change.Checkpoint{Offset: p.reached}
	if p.sourceChanged {
		checkpoint.Source = p.catalog.State
	}
	for t := range p.saving {
		checkpoint.Tables = append(checkpoint.Tables, &t.TableState)
	}
	return checkpoint
}

// setAside confines a failed write to its table. The first time, the run only starts again: that reads both
// catalogs afresh, which is all it takes after a new enum label or a new index on the target.
func (p *Pipeline) setAside(ctx context.Context, failure error) error {
	confined, ok := errors.AsType[*change.TableError](failure)
	fault := change.AsFault(failure)
	if !ok || fault == nil {
		return failure
	}
	t := p.tables[confined.Table]
	until := p.newest
	if t.Phase != change.Streaming {
		until = noLimit // Its next copy will be from a later offset.
	}
	if !p.History.failedBefore(confined.Table, p.stored, until) {
		return ErrRestart
	}
	if err := p.Target.Abort(ctx); err != nil {
		return err
	}
	p.fail(t, fault)
	if err := p.Target.Commit(ctx, change.Checkpoint{Offset: p.stored, Tables: []*change.TableState{&t.TableState}}); err != nil {
		return err
	}
	return ErrRestart
}
