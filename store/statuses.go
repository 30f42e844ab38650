package store

import (
	"context"
	"time"

	"tailrace/internal/report"
)

// Observation is a job's last saved status, and what is needed to judge whether it still holds.
type Observation struct {
	Job
	Status report.Status
	// Observed is the generation that Status is about, or 0 if no worker has saved one.
	Observed int64
	// Age is the time since Status was saved, or else since the job was created, by the store's clock.
	Age time.Duration
	// Held is set while a worker has an unexpired lease on the job.
	Held bool
}

const observations = `SELECT ` + jobColumns + `, coalesce(s.status, '{}'), ` + freshness

// freshness ends a query with the columns Observed, Age and Held, for the jobs of organization $1.
const freshness = `coalesce(s.generation, 0), now() - coalesce(s.saved_at, j.created_at), coalesce(w.expires_at > now(), false)
	FROM jobs j
	LEFT JOIN statuses s ON s.job_id = j.id
	LEFT JOIN leases l ON l.job_id = j.id
	LEFT JOIN workers w ON w.id = l.worker_id
	WHERE j.org_id = $1 `

// Observations lists the organization's jobs by name.
func (s *Store) Observations(ctx context.Context, orgID string) ([]Observation, error) {
	found, err := all[Observation](ctx, s.pool, observations+`ORDER BY j.name`, orgID)
	return found, wrap("read statuses", err)
}

// Observation returns one job's.
func (s *Store) Observation(ctx context.Context, orgID, name string) (Observation, error) {
	found, err := one[Observation](ctx, s.pool, observations+`AND j.name = $2`, orgID, name)
	return found, wrap("read a status", err)
}

// AwaitObservation returns once the job's observation satisfies done.
func (s *Store) AwaitObservation(ctx context.Context, job Job, done func(Observation) bool) error {
	return s.await(ctx, job.ID, func() (bool, error) {
		found, err := s.Observation(ctx, job.OrgID, job.Name)
		return err == nil && done(found), err
	})
}

// SaveStatus also records job.Generation as the generation that the worker has observed.
func (w *Worker) SaveStatus(ctx context.Context, job Job, status report.Status) error {
	summary := status
	summary.Tables = nil
	return w.fenced(ctx, "save a status", job, `
		saved AS (
			INSERT INTO statuses (job_id, generation, state, status, summary, table_count, saved_at)
			SELECT id, $3, $4, $5, $6, $7, now() FROM held
			ON CONFLICT (job_id) DO UPDATE
			SET generation = excluded.generation, state = excluded.state, status = excluded.status,
			    summary = excluded.summary, table_count = excluded.table_count, saved_at = now())`,
		job.Generation, status.State, status, summary, len(status.Tables))
}

// LoadStatus returns the last saved status, or the zero value.
func (w *Worker) LoadStatus(ctx context.Context, job Job) (report.Status, error) {
	var status report.Status
	err := w.store.pool.QueryRow(ctx, withLease+`
		SELECT coalesce(status, '{}') FROM held LEFT JOIN statuses ON job_id = id`, job.ID, w.id).Scan(&status)
	return status, leaseError("load a status", err)
}
