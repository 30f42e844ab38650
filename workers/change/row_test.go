package change_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"tailrace/workers/change"
)

func cells(count int) *rapid.Generator[[]change.Cell] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) change.Cell {
		presence := rapid.SampledFrom([]change.Presence{change.Value, change.Null, change.NotSent}).Draw(t, "presence")
		if presence != change.Value {
			return change.Cell{Presence: presence}
		}
		return change.Cell{Data: append([]byte{}, rapid.SliceOf(rapid.Byte()).Draw(t, "data")...)}
	}), count, count)
}

func pack(cells []change.Cell) (row change.Row) {
	for _, cell := range cells {
		row = row.Append(cell)
	}
	return row
}

func TestRowKeepsEmptyNullAndUnsentApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		given := cells(6).Draw(t, "cells")
		require.Equal(t, given, pack(given).Cells(nil))
	})
}

func TestOverFillsOnlyUnsentCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		earlier, later := cells(4).Draw(t, "earlier"), cells(4).Draw(t, "later")
		for i, cell := range pack(later).Over(pack(earlier)).Cells(nil) {
			if later[i].Presence == change.NotSent {
				require.Equal(t, earlier[i], cell)
			} else {
				require.Equal(t, later[i], cell)
			}
		}
	})
}
