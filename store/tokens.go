package store

import (
	"context"
	"time"

	"tailrace/internal/report"
)

// NewToken describes an API token to save. Only a hash of its secret is kept.
type NewToken struct {
	Name, Secret string
	Role         Role
	ExpiresAt    *time.Time
}

const tokenColumns = `id, name, role, created_at, expires_at, last_used_at, '' AS secret`

// CreateToken saves a token that acts for the member.
func (s *Store) CreateToken(ctx context.Context, member Member, token NewToken) (report.Token, error) {
	created, err := insertToken(ctx, s.pool, member, token)
	return created, wrap("create a token", err)
}

func insertToken(ctx context.Context, db querier, member Member, token NewToken) (report.Token, error) {
	return one[report.Token](ctx, db, `
		INSERT INTO api_tokens (org_id, user_id, hash, name, role, expires_at) VALUES ($1, $2, $3, $4, $5, $6)
		RETURNING `+tokenColumns,
		member.OrgID, member.UserID, hashOf(token.Secret), token.Name, token.Role, token.ExpiresAt)
}

// Tokens lists the organization's tokens, newest first. A userID that is not empty keeps only that person's.
func (s *Store) Tokens(ctx context.Context, orgID, userID string) ([]report.Token, error) {
	tokens, err := all[report.Token](ctx, s.pool, `
		SELECT `+tokenColumns+` FROM api_tokens WHERE org_id = $1 AND $2 IN ('', user_id::text)
		ORDER BY created_at DESC`, orgID, userID)
	return tokens, wrap("list tokens", err)
}

// DeleteToken revokes one of the tokens that Tokens would list.
func (s *Store) DeleteToken(ctx context.Context, orgID, userID, id string) error {
	return wrap("revoke a token", touched(s.pool.Exec(ctx, `
		DELETE FROM api_tokens WHERE org_id = $1 AND $2 IN ('', user_id::text) AND id::text = $3`, orgID, userID, id)))
}

// MemberByToken returns the token's owner, with the lesser of their role and the token's.
// It notes the use at most once a minute, so that reads do not all become writes.
func (s *Store) MemberByToken(ctx context.Context, secret string) (Member, error) {
	member, err := one[Member](ctx, s.pool, `
		WITH t AS (SELECT * FROM api_tokens WHERE hash = $1 AND coalesce(expires_at, 'infinity') > now()),
		     used AS (
		         UPDATE api_tokens SET last_used_at = now()
		         WHERE id = (SELECT id FROM t) AND coalesce(last_used_at, '-infinity') < now() - interval '1 minute')
		SELECT user_id, email, org_id, org_name, least(m.role, t.role) FROM t JOIN `+members+` USING (org_id, user_id)`,
		hashOf(secret))
	return member, wrap("find a token", err)
}
