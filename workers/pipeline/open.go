package pipeline

import (
	"context"

	"tailrace/workers/change"
)

// open fences the target first, so that the checkpoint which the source is held to can no longer move.
func (p *Pipeline) open(ctx context.Context) error {
	checkpoint, err := p.Target.Open(ctx)
	if err != nil {
		return err
	}
	opening, err := p.Source.Open(ctx, checkpoint)
	if err != nil {
		return err
	}
	snapshot := opening.Snapshot
	defer func() {
		if snapshot != nil {
			snapshot.Close()
		}
	}()
	p.restore(checkpoint, snapshot)
	p.follow(opening.Catalog)
	if p.SkipFirstCopy && checkpoint.Source == nil {
		if err := p.adoptWithoutCopy(ctx); err != nil {
			return err
		}
	}
	if err := p.attach(ctx, p.inPhase(change.Streaming)); err != nil {
		return err
	}
	groups, err := p.regroup(ctx)
	if err != nil {
		return err
	}
	// No record has been read yet, so the snapshot that came with a new log is one that the stream has not passed.
	copies := p.beginCopies(ctx, groups)
	p.changed = true
	if err := p.commit(ctx); err != nil || len(copies) == 0 {
		p.Target.Loader().Close()
		return err
	}
	p.startRound(ctx, copies, snapshot)
	snapshot = nil
	return nil
}

func (p *Pipeline) restore(checkpoint change.Checkpoint, newLog change.Snapshot) {
	p.reached, p.stored = checkpoint.Offset, checkpoint.Offset
	if newLog != nil {
		p.reached = newLog.Offset()
	}
	for _, state := range checkpoint.Tables {
		t := p.addTable(*state)
		retry := t.Phase == change.Failed && t.FailedIn < p.Generation
		if t.Phase == change.Copying || retry || newLog != nil && t.Phase != change.Retired {
			p.needCopy(t)
			t.reason = whyRestored(retry, newLog != nil)
		}
	}
}

// adoptWithoutCopy makes the tables ready before the first checkpoint, so that no change is missed after it.
func (p *Pipeline) adoptWithoutCopy(ctx context.Context) error {
	for t := range p.waiting {
		if t.Blocked != nil {
			continue
		}
		t.Partial = true
		load, err := p.Target.Loader().Begin(ctx, []change.TableState{t.TableState})
		if err != nil {
			return err
		}
		err = load.Finish(ctx)
		load.Close()
		if err != nil {
			return err
		}
		p.startStreaming(t, 0)
	}
	return nil
}
