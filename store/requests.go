package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"tailrace/internal/report"
)

// RequestKind is something that only a job's worker can do.
type RequestKind string

// The kinds of request.
const (
	Wait        RequestKind = "wait"
	Verify      RequestKind = "verify"
	Resync      RequestKind = "resync"
	ReleaseSlot RequestKind = "release_slot"
)

// Request asks a job's worker for something while the caller waits.
type Request struct {
	ID   string
	Kind RequestKind
	// Table is a qualified name, or empty for the whole job.
	Table string
}

// Answer is the worker's reply. An empty Error means success.
type Answer struct {
	Error        string               `json:"error,omitempty"`
	Fix          string               `json:"fix,omitempty"`
	Verification *report.Verification `json:"verification,omitempty"`
}

// requestLifetime is how long a request outlives a server that died waiting for it. A live one keeps renewing it.
const requestLifetime = time.Minute

// Ask waits until the job's worker answers or ctx ends, and returns ErrNotFound if the job goes meanwhile.
// The request is deleted either way, since an answer can hold the keys of rows.
func (s *Store) Ask(ctx context.Context, job Job, kind RequestKind, table string) (Answer, error) {
	id := uuid.NewString()
	defer s.withdraw(ctx, id)
	err := touched(s.pool.Exec(ctx, `
		INSERT INTO requests (id, job_id, generation, kind, table_name, expires_at)
		SELECT $3, id, generation, $4, $5, now() + $6::interval FROM jobs WHERE org_id = $1 AND id = $2`,
		job.OrgID, job.ID, id, kind, table, requestLifetime))
	if err != nil {
		return Answer{}, wrap("ask the job's worker", err)
	}
	var answer *Answer
	err = s.await(ctx, job.ID, func() (bool, error) {
		err := s.pool.QueryRow(ctx, `
			WITH renewed AS (
				UPDATE requests SET expires_at = now() + $2::interval WHERE id = $1 AND expires_at < now() + $2::interval / 2)
			SELECT answer FROM requests WHERE id = $1`, id, requestLifetime).Scan(&answer)
		return answer != nil, err
	})
	if err != nil {
		return Answer{}, wrap("wait for the job's worker", err)
	}
	return *answer, nil
}

func (s *Store) withdraw(ctx context.Context, requestID string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), handBackTimeout)
	defer cancel()
	_, _ = s.pool.Exec(ctx, `DELETE FROM requests WHERE id = $1`, requestID) // else the sweep takes it
}

const unanswered = `r.answer IS NULL AND r.expires_at > now()`

// JobsWithRequests returns the ids of this worker's jobs that have unanswered requests.
func (w *Worker) JobsWithRequests(ctx context.Context) ([]string, error) {
	var ids []string
	err := w.store.pool.QueryRow(ctx, `
		SELECT array_agg(DISTINCT job_id::text) FROM requests r JOIN leases USING (job_id)
		WHERE worker_id = $1 AND `+unanswered, w.id).Scan(&ids)
	return ids, wrap("look for requests", err)
}

// Requests returns the job's unanswered requests, oldest first. Those made after a change that job.Generation does
// not include are left for the next Claim, so that a wait is never answered for the document before it.
func (w *Worker) Requests(ctx context.Context, job Job) ([]Request, error) {
	var requests []Request
	err := w.store.pool.QueryRow(ctx, withLease+`
		SELECT (SELECT json_agg(json_build_object('ID', r.id, 'Kind', kind, 'Table', table_name) ORDER BY created_at)
		        FROM requests r WHERE job_id = held.id AND generation <= $3 AND `+unanswered+`)
		FROM held`, job.ID, w.id, job.Generation).Scan(&requests)
	return requests, leaseError("read requests", err)
}

// Answer replies to a request. It is no error if the caller has given up meanwhile.
func (w *Worker) Answer(ctx context.Context, job Job, requestID string, answer Answer) error {
	return w.fenced(ctx, "answer a request", job, `
		answered AS (UPDATE requests SET answer = $4 WHERE id = $3 AND job_id = (SELECT id FROM held) AND answer IS NULL)`,
		requestID, answer)
}
