package pipeline

import (
	"context"
	"math"
	"sort"
	"sync"
	"sync/atomic"

	"tailrace/workers/change"
)

// batchLimit bounds the queue, and so a batch. Larger batches fold better, but gain little beyond this.
const batchLimit = 12 << 20

const noLimit = change.Offset(math.MaxUint64)

// queue gathers what arrives while the last batch is being written. It implements change.Feed.
type queue struct {
	ready, room chan struct{}
	// writing is the commit time of the oldest record that has left the queue and is not committed, or zero.
	writing atomic.Int64
	// taken counts the batches that have left it.
	taken atomic.Int64

	mu      sync.Mutex
	records []change.Record
	size    int
	// closed is set once a transaction has ended since the last batch. The first whole records then lead to offset.
	closed bool
	whole  int
	offset change.Offset
}

type batch struct {
	records []change.Record
	// closed batches end at offset, between transactions. Others are part of one that is too large for the queue.
	closed bool
	offset change.Offset
}

func newQueue() *queue {
	return &queue{ready: make(chan struct{}, 1), room: make(chan struct{}, 1)}
}

func notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (q *queue) signal() { notify(q.ready) }

func (q *queue) Add(ctx context.Context, r change.Record) error {
	q.mu.Lock()
	q.records = append(q.records, r)
	q.size += r.Size()
	for q.size >= batchLimit {
		q.mu.Unlock()
		q.signal()
		select {
		case <-q.room:
		case <-ctx.Done():
			return ctx.Err()
		}
		q.mu.Lock()
	}
	q.mu.Unlock()
	return nil
}

func (q *queue) Reach(offset change.Offset) {
	q.mu.Lock()
	q.closed, q.whole, q.offset = true, len(q.records), max(q.offset, offset)
	q.mu.Unlock()
	q.signal()
}

// take cuts the next batch, with no commit at or beyond the limit in it.
func (q *queue) take(limit change.Offset) (batch, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed && q.size < batchLimit {
		return batch{}, false
	}
	b, count := batch{closed: q.closed, offset: q.offset}, len(q.records)
	if q.closed {
		count = q.whole
	}
	below := sort.Search(count, func(i int) bool { return q.records[i].Position.Commit >= limit })
	if below < count || q.closed && q.offset > limit {
		b.closed, b.offset, count = true, limit, below
		q.whole = max(0, q.whole-count)
	} else {
		q.closed, q.whole = false, 0
	}
	b.records = q.records[:count:count]
	q.keep(q.records[count:])
	q.taken.Add(1)
	if count > 0 {
		q.writing.CompareAndSwap(0, b.records[0].Time)
	}
	return b, true
}

// keep expects the next batch to be like the last.
func (q *queue) keep(rest []change.Record) {
	q.records, q.size = append(make([]change.Record, 0, len(q.records)), rest...), 0
	for i := range rest {
		q.size += rest[i].Size()
	}
	notify(q.room)
}

// oldest is the commit time of the oldest record that the target lacks, or zero.
func (q *queue) oldest() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	if writing := q.writing.Load(); writing != 0 || len(q.records) == 0 {
		return writing
	}
	return q.records[0].Time
}
