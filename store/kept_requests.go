package store

import (
	"context"
	"time"
)

// keptLifetime bounds both the work on a kept request and how long its answer, which can hold keys of rows, stays.
const keptLifetime = 24 * time.Hour

// KeptRequest is a request that nobody waits for. It outlasts restarts of the server and of the worker.
type KeptRequest struct {
	AskedAt time.Time
	// Answer is nil until there is one.
	Answer *Answer
}

// Leave puts a request to the job's worker in place of the last of its kind, unless that one is still open.
func (s *Store) Leave(ctx context.Context, job Job, kind RequestKind) error {
	_, err := s.pool.Exec(ctx, `
		DELETE FROM requests r USING jobs j
		WHERE org_id = $1 AND j.id = $2 AND job_id = j.id AND kind = $3 AND kept AND NOT (`+unanswered+`)`, job.OrgID, job.ID, kind)
	if err == nil {
		_, err = s.pool.Exec(ctx, `
			INSERT INTO requests (job_id, generation, kind, table_name, expires_at, kept)
			SELECT id, generation, $3, '', now() + $4::interval, true FROM jobs WHERE org_id = $1 AND id = $2
			ON CONFLICT DO NOTHING`, job.OrgID, job.ID, kind, keptLifetime)
	}
	return wrap("leave a request", err)
}

// KeptRequest returns the request that Leave made, or ErrNotFound.
func (s *Store) KeptRequest(ctx context.Context, job Job, kind RequestKind) (KeptRequest, error) {
	request, err := one[KeptRequest](ctx, s.pool, `
		SELECT r.created_at, answer FROM requests r JOIN jobs j ON j.id = job_id
		WHERE org_id = $1 AND job_id = $2 AND kind = $3 AND kept AND expires_at > now()`, job.OrgID, job.ID, kind)
	return request, wrap("read a request", err)
}

// Dismiss deletes the request that Leave made, which also stops the work on it.
func (s *Store) Dismiss(ctx context.Context, job Job, kind RequestKind) error {
	_, err := s.pool.Exec(ctx, `
		DELETE FROM requests USING jobs j WHERE org_id = $1 AND j.id = $2 AND job_id = j.id AND kind = $3 AND kept`,
		job.OrgID, job.ID, kind)
	return wrap("dismiss a request", err)
}
