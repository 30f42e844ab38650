package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

const (
	leaseLifetime   = 10 * time.Second
	handBackTimeout = 2 * time.Second
)

// Worker is one process's hold on the jobs that it runs. It is safe for concurrent use.
type Worker struct {
	store *Store
	id    string

	mu sync.Mutex
	// session holds the advisory lock lockKey. When the process dies so does the lock, which frees its jobs at once.
	session *pgx.Conn
	lockKey int64
	closed  bool
}

// RegisterWorker returns a worker that holds no job yet.
func (s *Store) RegisterWorker(ctx context.Context) (*Worker, error) {
	w := &Worker{store: s, id: uuid.NewString()}
	if err := w.connect(ctx); err != nil {
		return nil, wrap("register a worker", err)
	}
	return w, nil
}

// connect takes a new key each time, since a broken session's backend may still hold the old one.
func (w *Worker) connect(ctx context.Context) error {
	session, err := w.store.dial(ctx)
	if err != nil {
		return err
	}
	key := rand.Int64()
	if _, err := session.Exec(ctx, `SELECT pg_advisory_lock($1)`, key); err != nil {
		hangUp(session)
		return err
	}
	w.session, w.lockKey = session, key
	return nil
}

// Claim renews this worker's leases, takes every free one, and returns all the jobs that it now holds.
func (w *Worker) Claim(ctx context.Context) ([]Job, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, errors.New("claim jobs: the worker is closed")
	}
	ctx, cancel := context.WithTimeout(ctx, leaseLifetime)
	defer cancel()
	jobs, err := w.claim(ctx)
	if err != nil && w.session.IsClosed() {
		if err = w.connect(ctx); err == nil {
			jobs, err = w.claim(ctx)
		}
	}
	return jobs, wrap("claim jobs", err)
}

// claim writes in one round trip, so that a process that freezes cannot do so while it holds row locks.
func (w *Worker) claim(ctx context.Context) ([]Job, error) {
	var batch pgx.Batch
	batch.Queue(`
		INSERT INTO workers (id, lock_key, expires_at) VALUES ($1, $2, now() + $3::interval)
		ON CONFLICT (id) DO UPDATE SET lock_key = excluded.lock_key, expires_at = excluded.expires_at`,
		w.id, w.lockKey, leaseLifetime)
	batch.Queue(`
		DELETE FROM workers WHERE id IN (
			SELECT id FROM workers
			WHERE id <> $1 AND (expires_at < now() OR pg_try_advisory_xact_lock_shared(lock_key))
			FOR UPDATE SKIP LOCKED)`, w.id)
	batch.Queue(`
		INSERT INTO leases (job_id, worker_id)
		SELECT id, $1 FROM jobs WHERE NOT EXISTS (SELECT FROM leases WHERE job_id = id)
		ORDER BY id FOR KEY SHARE SKIP LOCKED
		ON CONFLICT DO NOTHING`, w.id)
	if err := w.session.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}
	return all[Job](ctx, w.session, `
		SELECT `+jobColumns+` FROM leases l JOIN jobs j ON j.id = l.job_id WHERE l.worker_id = $1 ORDER BY j.id`, w.id)
}

// Close hands the worker's leases back. Calling it twice is safe.
func (w *Worker) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	w.closed = true
	ctx, cancel := context.WithTimeout(context.Background(), handBackTimeout)
	defer cancel()
	// If this fails, the end of the session frees the leases, only without waking anyone.
	_, _ = w.store.pool.Exec(ctx, `DELETE FROM workers WHERE id = $1`, w.id)
	hangUp(w.session)
}
