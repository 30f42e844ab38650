package store

import (
	"context"
	"time"
)

// organizationsOfUser names those of the user u.
const organizationsOfUser = `ARRAY(
	SELECT o.name FROM memberships own JOIN organizations o ON o.id = own.org_id WHERE own.user_id = u.id ORDER BY 1)`

// CreateSession lets whoever holds the secret act as the member.
func (s *Store) CreateSession(ctx context.Context, member Member, secret string, lifetime time.Duration) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO sessions (hash, org_id, user_id, expires_at) VALUES ($1, $2, $3, now() + $4::interval)`,
		hashOf(secret), member.OrgID, member.UserID, lifetime)
	return wrap("create a session", err)
}

// MemberBySession returns ErrNotFound for a session that is unknown or has expired.
func (s *Store) MemberBySession(ctx context.Context, secret string) (Holder, error) {
	holder, err := one[Holder](ctx, s.pool, `
		SELECT m.*, u.instance_admin, `+organizationsOfUser+`, ''
		FROM sessions s JOIN `+members+` USING (org_id, user_id) JOIN users u ON u.id = s.user_id
		WHERE s.hash = $1 AND s.expires_at > now()`, hashOf(secret))
	return holder, wrap("find a session", err)
}

// DeleteSession ends a session, if there is one.
func (s *Store) DeleteSession(ctx context.Context, secret string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM sessions WHERE hash = $1`, hashOf(secret))
	return wrap("end a session", err)
}
