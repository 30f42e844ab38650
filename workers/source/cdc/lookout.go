package cdc

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const lookoutInterval = 200 * time.Millisecond

var errGaveWay = errors.New("reading gave way to a statement on the source that needed the table")

// lookout ends a snapshot's sessions when anyone waits for them, as every later query would queue behind the waiter.
type lookout struct {
	cancel context.CancelFunc
	done   chan struct{}

	mu sync.Mutex
	// readers has the backends at work, and whether each was ended.
	readers map[uint32]bool
}

// startLookout takes over the session that holds the snapshot.
func startLookout(ctx context.Context, holder *pgx.Conn) *lookout {
	ctx, cancel := context.WithCancel(ctx)
	l := &lookout{cancel: cancel, done: make(chan struct{}), readers: map[uint32]bool{}}
	go func() {
		defer close(l.done)
		defer change.Recover(new(error)) // The holder's end fails the copy.
		l.watch(ctx, holder)
	}()
	return l
}

func (l *lookout) stop() {
	l.cancel()
	<-l.done
}

// guard runs one reader's work, and explains its failure if the lookout caused it.
func (l *lookout) guard(pid uint32, work func() error) error {
	l.mu.Lock()
	l.readers[pid] = false
	l.mu.Unlock()
	err := work()
	l.mu.Lock()
	defer l.mu.Unlock()
	ended := l.readers[pid]
	delete(l.readers, pid)
	if ended {
		return errGaveWay
	}
	return err
}

func (l *lookout) watch(ctx context.Context, holder *pgx.Conn) {
	defer pgsql.Close(holder)
	clock := time.NewTicker(lookoutInterval)
	defer clock.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-clock.C:
		}
		if holderBlocks, err := l.giveWay(ctx, holder); holderBlocks || err != nil {
			return
		}
	}
}

// giveWay ends the readers that block someone. A cancel would not reach one that is stuck writing to its socket.
// If the snapshot itself is waited for, as by CREATE INDEX CONCURRENTLY, all of them have to go.
func (l *lookout) giveWay(ctx context.Context, holder *pgx.Conn) (holderBlocks bool, err error) {
	var blockers []uint32
	err = holder.QueryRow(ctx, `
		SELECT coalesce(array_agg(blocker), '{}'), coalesce(bool_or(blocker = pg_backend_pid()), false)
		FROM (SELECT DISTINCT pid FROM pg_locks WHERE NOT granted) waiter, unnest(pg_blocking_pids(pid)) blocker`).
		Scan(&blockers, &holderBlocks)
	if err != nil {
		return false, err
	}
	l.mu.Lock()
	ending := slices.DeleteFunc(slices.Collect(maps.Keys(l.readers)), func(pid uint32) bool {
		return !holderBlocks && !slices.Contains(blockers, pid)
	})
	for _, pid := range ending {
		l.readers[pid] = true
	}
	l.mu.Unlock()
	if len(ending) > 0 {
		_, err = holder.Exec(ctx, "SELECT pg_terminate_backend(pid) FROM unnest($1::int[]) pid", ending)
	}
	return holderBlocks, err
}
