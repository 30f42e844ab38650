package pipeline

import (
	"context"
	"slices"

	"tailrace/workers/change"
)

// catchUpCopies writes some of what was spooled for the tables that are loaded. It writes more than a batch can
// add, so each of them does catch up, while the other tables keep streaming.
func (p *Pipeline) catchUpCopies(ctx context.Context) error {
	for _, c := range p.loaded {
		if err := p.catchUpCopy(ctx, c); err != nil {
			return err
		}
	}
	if p.loaded = slices.DeleteFunc(p.loaded, func(c *copying) bool { return c.abandoned }); len(p.loaded) > 0 {
		p.queue.signal()
	}
	return nil
}

func (p *Pipeline) catchUpCopy(ctx context.Context, c *copying) error {
	from := change.Offset(c.from.Load())
	if !c.abandoned && c.lastMiss >= from {
		p.abandon(c)
	}
	for written := 0; !c.abandoned; {
		records, size, err := c.spool.read(func(place int) *change.Shape { return c.tables[place].Shape })
		if err != nil {
			return err
		}
		records = slices.DeleteFunc(records, func(r change.Record) bool { return r.Position.Commit < from })
		if err := p.write(ctx, records); err != nil {
			return err
		}
		if c.spool.drained() {
			return p.handOver(ctx, c, from)
		}
		if written += size; written >= 2*batchLimit && !c.spool.midTransaction {
			break
		}
	}
	return nil
}

// handOver commits first, so that a write which fails is still blamed on a table that is being copied.
func (p *Pipeline) handOver(ctx context.Context, c *copying, from change.Offset) error {
	if err := p.commit(ctx); err != nil {
		return err
	}
	p.release(c)
	for _, t := range c.tables {
		p.startStreaming(t, from)
	}
	return nil
}
