package pipeline

import (
	"context"
	"errors"
	"time"

	"tailrace/workers/change"
)

const (
	// longestHold bounds how long the stream stands still while the source takes a snapshot.
	longestHold   = 5 * time.Second
	alignAttempts = 3
)

var errNeverQuiet = &change.Fault{
	Cause: "The source could not take a snapshot to compare with, because a transaction that writes has been open for too long.",
	Fix:   "Try again once it has ended. It is listed in pg_stat_activity, with a backend_xid.",
}

// hold stops the stream: where it is while until is zero, and then exactly at until.
type hold struct {
	until   change.Offset
	reached chan aligned
}

type aligned struct {
	view   change.View
	tables []TableProgress
	err    error
}

// Alignment is both ends of a job at the same source transaction.
type Alignment struct {
	Source change.Snapshot
	Target change.View
	Tables []TableProgress
}

// Close frees both snapshots.
func (a Alignment) Close() {
	a.Source.Close()
	a.Target.Close()
}

// Align waits for the copies that are under way, and freezes both ends at one offset. The stream then goes on.
func (p *Pipeline) Align(ctx context.Context) (Alignment, error) {
	p.aligning.Lock()
	defer p.aligning.Unlock()
	for range alignAttempts {
		if err := p.catchUp(ctx, func(t *TableProgress) (bool, error) { return t.Err == nil, nil }); err != nil {
			return Alignment{}, err
		}
		if alignment, err := p.align(ctx); !errors.Is(err, errNeverQuiet) {
			return alignment, err
		}
	}
	return Alignment{}, errNeverQuiet
}

func (p *Pipeline) align(ctx context.Context) (Alignment, error) {
	held := &hold{reached: make(chan aligned, 1)}
	if err := p.setHold(ctx, held); err != nil {
		return Alignment{}, err
	}
	limited, cancel := context.WithTimeout(ctx, longestHold)
	defer cancel()
	snapshot, err := p.Source.Snapshot(limited)
	if err != nil {
		if ctx.Err() == nil && limited.Err() != nil {
			err = errNeverQuiet
		}
		return Alignment{}, errors.Join(err, p.setHold(p.life, nil))
	}
	result := aligned{err: p.setHold(p.life, &hold{until: snapshot.Offset(), reached: held.reached})}
	if result.err == nil {
		select {
		case result = <-held.reached:
		case <-p.stopped:
			result.err = ErrStopped
		}
	}
	if result.err != nil {
		snapshot.Close()
		return Alignment{}, result.err
	}
	return Alignment{Source: snapshot, Target: result.view, Tables: result.tables}, nil
}

func (p *Pipeline) setHold(ctx context.Context, h *hold) error {
	return p.do(ctx, func(context.Context) error {
		p.hold = h
		return nil
	})
}

func (p *Pipeline) serveHold(ctx context.Context) {
	if p.hold == nil || p.hold.until == 0 || p.reached < p.hold.until {
		return
	}
	view, err := p.Target.View(ctx)
	p.hold.reached <- aligned{view: view, tables: p.Tables(), err: err}
	p.hold = nil
	p.queue.signal()
}
