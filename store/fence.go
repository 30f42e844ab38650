package store

import (
	"context"
	"errors"
)

// withLease starts a statement with the table "held": the id of job $1 if worker $2 holds it, else no row.
// The lock keeps the lease from moving before the statement commits.
const withLease = `WITH held AS (SELECT job_id AS id FROM leases WHERE job_id = $1 AND worker_id = $2 FOR KEY SHARE) `

// fenced runs common table expressions that write only through "held". Their own arguments start at $3.
func (w *Worker) fenced(ctx context.Context, action string, job Job, writes string, args ...any) error {
	args = append([]any{job.ID, w.id}, args...)
	return leaseError(action, touched(w.store.pool.Exec(ctx, withLease+`, `+writes+` SELECT FROM held`, args...)))
}

// leaseError is wrap for a statement that yields no row without the lease.
func leaseError(action string, err error) error {
	if err = wrap(action, err); errors.Is(err, ErrNotFound) {
		return ErrLeaseLost
	}
	return err
}

// NextEpoch returns a number above all that the job has had. It follows the clock, so that this holds even after
// the store is restored from a backup.
func (w *Worker) NextEpoch(ctx context.Context, job Job) (int64, error) {
	var epoch int64
	err := w.store.pool.QueryRow(ctx, withLease+`
		UPDATE jobs SET epoch = greatest(epoch + 1, (extract(epoch FROM clock_timestamp()) * 1000)::bigint)
		WHERE id = (SELECT id FROM held) RETURNING epoch`, job.ID, w.id).Scan(&epoch)
	return epoch, leaseError("raise the epoch", err)
}

// SetSlotReleased records whether Tailrace itself dropped the job's slot.
func (w *Worker) SetSlotReleased(ctx context.Context, job Job, released bool) error {
	return w.fenced(ctx, "record the slot's release", job, `
		saved AS (UPDATE jobs SET slot_released = $3 WHERE id = (SELECT id FROM held))`, released)
}

// Forget deletes a job once its worker has cleaned up after it.
func (w *Worker) Forget(ctx context.Context, job Job) error {
	return w.fenced(ctx, "forget a job", job, `gone AS (DELETE FROM jobs WHERE id = (SELECT id FROM held))`)
}
