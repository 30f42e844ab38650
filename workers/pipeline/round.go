package pipeline

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"tailrace/workers/change"
)

// copyLanes bounds the reads that a job runs on its source at once.
const copyLanes = 4

// round loads some groups of tables from one snapshot, beside the loop.
type round struct {
	*Pipeline
	snapshot change.Snapshot
	lanes    *semaphore.Weighted
	// reading counts the groups that still need the snapshot, which holds back the source's vacuum.
	reading sync.WaitGroup
}

// startRound takes a snapshot of its own unless it is given one.
func (p *Pipeline) startRound(ctx context.Context, copies []*copying, snapshot change.Snapshot) {
	p.inRound = true
	p.spawn(func() error {
		var err error
		if snapshot == nil {
			snapshot, err = p.Source.Snapshot(ctx)
		}
		if err == nil {
			(&round{Pipeline: p, snapshot: snapshot, lanes: semaphore.NewWeighted(copyLanes)}).run(ctx, copies)
		}
		p.Target.Loader().Close()
		p.background(ctx, func(ctx context.Context) error {
			p.inRound = false
			for i := 0; err != nil && i < len(copies); i++ {
				if err := p.finishLoad(ctx, copies[i], err); err != nil {
					return err
				}
			}
			return nil
		})
		return nil
	})
}

func (r *round) run(ctx context.Context, copies []*copying) {
	var groups errgroup.Group
	groups.SetLimit(copyLanes)
	for _, c := range copies {
		c.from.Store(uint64(r.snapshot.Offset()))
	}
	for _, c := range copies {
		r.reading.Add(1)
		groups.Go(func() error {
			failure := r.load(c)
			r.background(ctx, func(ctx context.Context) error { return r.finishLoad(ctx, c, failure) })
			return nil
		})
	}
	r.reading.Wait()
	r.snapshot.Close()
	_ = groups.Wait() // Each outcome went to the loop.
}

func (r *round) load(c *copying) (err error) {
	defer change.Recover(&err)
	doneReading := sync.OnceFunc(r.reading.Done)
	defer doneReading()
	load, err := r.Target.Loader().Begin(c.ctx, c.states)
	if err != nil {
		return err
	}
	defer load.Close()
	for _, state := range c.states {
		if err := r.copyTable(c.ctx, load, state.Shape); err != nil {
			return &change.TableError{Table: state.Shape.Name, Err: err}
		}
	}
	doneReading()
	return load.Finish(c.ctx)
}

func (r *round) copyTable(ctx context.Context, load change.Load, shape *change.Shape) error {
	format, parallel := load.Accepts(shape.Name)
	most := 1
	if parallel {
		most = copyLanes
	}
	parts, err := r.snapshot.Split(ctx, shape, most)
	if err != nil {
		return err
	}
	counts := r.History.Counts(shape.Name)
	group, ctx := errgroup.WithContext(ctx)
	for _, part := range parts {
		group.Go(func() (err error) {
			defer change.Recover(&err)
			if err := r.lanes.Acquire(ctx, 1); err != nil {
				return err
			}
			defer r.lanes.Release(1)
			r.partsUnderWay.Add(1)
			defer r.partsUnderWay.Add(-1)
			return part(ctx, format, func(rows change.Rows) error { return load.Write(ctx, shape.Name, counts.counting(rows)) })
		})
	}
	return group.Wait()
}
