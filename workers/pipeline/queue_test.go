package pipeline

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"tailrace/workers/change"
)

// payload is shared by the records of these tests, which only need its size.
var payload = make(change.Row, batchLimit/3)

// transactions draws records in commit order. The transaction at commit n ends at n+10, where the next one commits.
func transactions(t *rapid.T) (all [][]change.Record) {
	for i, length := range rapid.SliceOfN(rapid.IntRange(1, 8), 1, 12).Draw(t, "lengths") {
		var records []change.Record
		for ordinal := range length {
			records = append(records, change.Record{
				Position: change.Position{Commit: change.Offset(10 * (i + 1)), Ordinal: uint64(ordinal)},
				After:    payload[:rapid.SampledFrom([]int{4, len(payload)}).Draw(t, "size")],
			})
		}
		all = append(all, records)
	}
	return all
}

func feed(ctx context.Context, q *queue, all [][]change.Record) {
	for _, records := range all {
		for _, r := range records {
			if q.Add(ctx, r) != nil {
				return
			}
		}
		q.Reach(records[0].Position.Commit + 10)
	}
}

func TestBatchesAreBoundedAndCloseOnlyBetweenTransactions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := transactions(t)
		end := change.Offset(10 * (len(all) + 1))
		stop := change.Offset(rapid.IntRange(1, int(end)).Draw(t, "stop"))
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		q := newQueue()
		go feed(ctx, q, all)

		var taken []change.Position
		var reached change.Offset
		for _, limit := range []change.Offset{stop, noLimit} {
			for reached < min(limit, end) {
				b := nextBatch(q, limit)
				size := 0
				for _, r := range b.records {
					taken, size = append(taken, r.Position), size+r.Size()
				}
				require.Less(t, size, batchLimit+len(payload)+100)
				if b.closed {
					reached = b.offset
					require.LessOrEqual(t, reached, limit)
					require.Equal(t, positionsBefore(all, reached), taken)
				}
			}
		}
		require.Equal(t, positionsBefore(all, end), taken)
	})
}

func nextBatch(q *queue, limit change.Offset) batch {
	for {
		if b, ok := q.take(limit); ok {
			return b
		}
		<-q.ready
	}
}

func positionsBefore(all [][]change.Record, offset change.Offset) (positions []change.Position) {
	for _, records := range all {
		for _, r := range records {
			if r.Position.Commit < offset {
				positions = append(positions, r.Position)
			}
		}
	}
	return positions
}
