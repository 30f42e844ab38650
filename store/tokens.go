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

// tokenColumns show the role that the token t has now, which is never above its owner's.
const tokenColumns = `id, name, (SELECT email FROM users WHERE id = t.user_id),
	least(role, (SELECT role FROM memberships WHERE (org_id, user_id) = (t.org_id, t.user_id))),
	created_at, expires_at, last_used_at, '' AS secret`

// CreateToken saves a token that acts for the member.
func (s *Store) CreateToken(ctx context.Context, member Member, token NewToken) (report.Token, error) {
	created, err := insertToken(ctx, s.pool, member, token)
	return created, wrap("create a token", err)
}

func insertToken(ctx context.Context, db querier, member Member, token NewToken) (report.Token, error) {
	return one[report.Token](ctx, db, `
		INSERT INTO api_tokens AS t (org_id, user_id, hash, name, role, expires_at) VALUES ($1, $2, $3, $4, $5, $6)
		RETURNING `+tokenColumns,
		member.OrgID, member.UserID, hashOf(token.Secret), token.Name, token.Role, token.ExpiresAt)
}

// Tokens lists the organization's tokens, newest first. A userID that is not empty keeps only that person's.
func (s *Store) Tokens(ctx context.Context, orgID, userID string) ([]report.Token, error) {
	tokens, err := all[report.Token](ctx, s.pool, `
		SELECT `+tokenColumns+` FROM api_tokens t WHERE org_id = $1 AND $2 IN ('', user_id::text)
		ORDER BY created_at DESC`, orgID, userID)
	return tokens, wrap("list tokens", err)
}

// DeleteToken revokes one of the tokens that Tokens would list.
func (s *Store) DeleteToken(ctx context.Context, orgID, userID, id string) (report.Token, error) {
	revoked, err := one[report.Token](ctx, s.pool, `
		DELETE FROM api_tokens t WHERE org_id = $1 AND $2 IN ('', user_id::text) AND id::text = $3
		RETURNING `+tokenColumns, orgID, userID, id)
	return revoked, wrap("revoke a token", err)
}

// MemberByToken returns the token's owner, with the lesser of their role and the token's.
// It notes the use at most once a minute, so that reads do not all become writes.
func (s *Store) MemberByToken(ctx context.Context, secret string) (Holder, error) {
	holder, err := one[Holder](ctx, s.pool, `
		WITH t AS (SELECT * FROM api_tokens WHERE hash = $1 AND coalesce(expires_at, 'infinity') > now()),
		     used AS (
		         UPDATE api_tokens SET last_used_at = now()
		         WHERE id = (SELECT id FROM t) AND coalesce(last_used_at, '-infinity') < now() - interval '1 minute')
		SELECT user_id, m.email, org_id, org_name, least(m.role, t.role), u.instance_admin, NULL::text[], t.name
		FROM t JOIN `+members+` USING (org_id, user_id) JOIN users u ON u.id = user_id`,
		hashOf(secret))
	return holder, wrap("find a token", err)
}
