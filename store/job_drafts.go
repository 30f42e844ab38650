package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

const (
	// jobDraftLifetime counts from a draft's last change.
	jobDraftLifetime = 7 * 24 * time.Hour
	maxJobDrafts     = 20
)

// JobDraft returns the member's draft of a job, where the name "" stands for a new one. One that was sealed with
// another key is not found.
func (s *Store) JobDraft(ctx context.Context, of Member, job string) (json.RawMessage, error) {
	var sealed []byte
	err := s.pool.QueryRow(ctx, `
		SELECT sealed FROM job_drafts WHERE org_id = $1 AND user_id = $2 AND job = $3 AND expires_at > now()`,
		of.OrgID, of.UserID, job).Scan(&sealed)
	if err != nil {
		return nil, wrap("read a draft", err)
	}
	draft, err := s.sealer.open(sealed, of.OrgID, of.UserID)
	if errors.Is(err, ErrWrongKey) {
		err = ErrNotFound
	}
	return draft, wrap("read a draft", err)
}

// SaveJobDraft also drops the member's oldest drafts, if there are too many.
func (s *Store) SaveJobDraft(ctx context.Context, of Member, job string, draft json.RawMessage) error {
	_, err := s.pool.Exec(ctx, `
		WITH surplus AS (
			DELETE FROM job_drafts WHERE org_id = $1 AND user_id = $2 AND job IN (
				SELECT job FROM job_drafts WHERE org_id = $1 AND user_id = $2 AND job <> $3 ORDER BY expires_at DESC OFFSET $6))
		INSERT INTO job_drafts (org_id, user_id, job, sealed, expires_at) VALUES ($1, $2, $3, $4, now() + $5)
		ON CONFLICT (org_id, user_id, job) DO UPDATE SET sealed = excluded.sealed, expires_at = excluded.expires_at`,
		of.OrgID, of.UserID, job, s.sealer.seal(draft, of.OrgID, of.UserID), jobDraftLifetime, maxJobDrafts-1)
	return wrap("save a draft", err)
}

// DeleteJobDraft succeeds if there is none.
func (s *Store) DeleteJobDraft(ctx context.Context, of Member, job string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM job_drafts WHERE org_id = $1 AND user_id = $2 AND job = $3`, of.OrgID, of.UserID, job)
	return wrap("delete a draft", err)
}
