package pipeline

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/workers/change"
)

func TestSpoolReturnsItsRecordsAndLeavesNoFile(t *testing.T) {
	shapes := []*change.Shape{{ID: 1}, {ID: 2}}
	given := []change.Record{
		{Op: change.Insert, Shape: shapes[0], After: change.Row("new"), Position: change.Position{Commit: 7}, Time: 5},
		{Op: change.Update, Shape: shapes[1], Before: change.Row("a"), After: change.Row("b"), Position: change.Position{Commit: 7, Ordinal: 1}},
		{Op: change.Delete, Shape: shapes[1], Before: change.Row("b"), After: change.Row{}, Position: change.Position{Commit: 9}},
	}
	s := &spool{dir: t.TempDir()}
	defer s.close()
	for i := range given {
		s.add(int(given[i].Shape.ID-1), &given[i])
		require.NoError(t, s.flush())
	}
	files, err := os.ReadDir(s.dir)
	require.NoError(t, err)
	require.Empty(t, files)

	records, _, err := s.read(func(table int) *change.Shape { return shapes[table] })
	require.NoError(t, err)
	require.Equal(t, given, records)
	require.True(t, s.drained())
}

func TestSpoolReadsALargeTransactionInBoundedParts(t *testing.T) {
	s := &spool{dir: t.TempDir()}
	defer s.close()
	for _, commit := range []change.Offset{1, 1, 1, 1, 1, 2} {
		s.add(0, &change.Record{After: payload, Position: change.Position{Commit: commit}})
	}
	require.NoError(t, s.flush())
	for _, want := range []struct {
		records int
		within  bool
	}{{3, true}, {2, false}, {1, false}} {
		records, _, err := s.read(func(int) *change.Shape { return nil })
		require.NoError(t, err)
		require.Len(t, records, want.records)
		require.Equal(t, want.within, s.midTransaction)
	}
}
