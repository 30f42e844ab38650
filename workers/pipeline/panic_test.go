package pipeline

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"tailrace/workers/change"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// buggy is a source and a target with one table, which panic in the named step.
type buggy struct{ step string }

func (b buggy) reach(step string) {
	if b.step == step {
		panic("bug in " + step)
	}
}

var onlyTable = &change.Shape{Name: change.Name{Schema: "public", Table: "t"}}

type buggySource struct {
	change.Source
	buggy
}

func (s buggySource) Open(context.Context, change.Checkpoint) (change.Opening, error) {
	s.reach("open")
	return change.Opening{Catalog: &change.Catalog{Tables: []change.Table{{Shape: onlyTable}}}}, nil
}

func (s buggySource) Stream(ctx context.Context, feed change.Feed) error {
	s.reach("stream")
	if err := feed.Add(ctx, change.Record{Shape: onlyTable}); err != nil {
		return err
	}
	feed.Reach(1)
	<-ctx.Done()
	return ctx.Err()
}

func (buggySource) LatestCatalog() *change.Catalog { return &change.Catalog{} }
func (buggySource) Acknowledge(change.Offset)      {}
func (buggySource) Close()                         {}

type buggyTarget struct {
	change.Target
	buggy
}

func (buggyTarget) Open(context.Context) (change.Checkpoint, error) {
	return change.Checkpoint{Tables: []*change.TableState{{Table: change.Table{Shape: onlyTable}, Phase: change.Streaming}}}, nil
}

func (buggyTarget) Attach(context.Context, []*change.TableState) (map[change.Name]error, error) {
	return map[change.Name]error{}, nil
}

func (t buggyTarget) Write(context.Context, []change.Record) error {
	t.reach("write")
	return nil
}

func (buggyTarget) Commit(context.Context, change.Checkpoint) error { return nil }
func (buggyTarget) Loader() change.Loader                           { return idleLoader{} }
func (buggyTarget) Close()                                          {}

type idleLoader struct{ change.Loader }

func (idleLoader) Group(context.Context, []change.Name) ([][]change.Name, error) { return nil, nil }
func (idleLoader) Close()                                                        {}

func TestAPanicEndsOnlyItsOwnRun(t *testing.T) {
	for _, step := range []string{"open", "stream", "write"} {
		run := New(Options{
			Source: buggySource{buggy: buggy{step}}, Target: buggyTarget{buggy: buggy{step}},
			History: &History{}, Log: slog.New(slog.DiscardHandler),
		})
		err := run.Run(t.Context(), func() error { return nil })
		bug, panicked := errors.AsType[*change.Panic](err)
		require.True(t, panicked, "%s: %v", step, err)
		require.Contains(t, string(bug.Stack), "buggy.reach")
		require.Contains(t, change.AsFault(err).Cause, "bug in "+step)
	}
}
