package cdc

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const lookoutInterval = 200 * time.Millisecond

var errGaveWay = errors.New("reading gave way to a statement on the source that needed the table")

// lookout ends a snapshot's sessions when anyone waits for them, as every later query would queue behind the waiter.
type lookout struct {
	cancel context.CancelFunc
	done   chan struct{}

	mu      sync.Mutex
	readers map[uint32]*reader
	// blind is set once nobody is watching, so that no reader may go on.
	blind bool
}

// reader is a backend at work.
type reader struct {
	socket net.Conn
	// ended is why the lookout ended it, if it did.
	ended error
}

// startLookout takes over the session that holds the snapshot.
func startLookout(ctx context.Context, holder *pgx.Conn) *lookout {
	ctx, cancel := context.WithCancel(ctx)
	l := &lookout{cancel: cancel, done: make(chan struct{}), readers: map[uint32]*reader{}}
	go func() {
		defer close(l.done)
		defer l.dismissReaders()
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
func (l *lookout) guard(conn *pgconn.PgConn, work func() error) error {
	r := &reader{socket: conn.Conn()}
	l.mu.Lock()
	blind := l.blind
	l.readers[conn.PID()] = r
	l.mu.Unlock()
	err := errSnapshotLost
	if !blind {
		err = work()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.readers, conn.PID())
	return cmp.Or(r.ended, err)
}

// dismissReaders has no session left to end them from, so it hangs up on them.
func (l *lookout) dismissReaders() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.blind = true
	for _, r := range l.readers {
		r.ended = cmp.Or(r.ended, errSnapshotLost)
		_ = r.socket.Close()
	}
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
		l.readers[pid].ended = errGaveWay
	}
	l.mu.Unlock()
	if len(ending) > 0 {
		_, err = holder.Exec(ctx, "SELECT pg_terminate_backend(pid) FROM unnest($1::int[]) pid", ending)
	}
	return holderBlocks, err
}
