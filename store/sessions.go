package store

import (
	"context"
	"time"
)

// CreateSession lets whoever holds the secret act as the member.
func (s *Store) CreateSession(ctx context.Context, member Member, secret string, lifetime time.Duration) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO sessions (hash, org_id, user_id, expires_at) VALUES ($1, $2, $3, now() + $4::interval)`,
		hashOf(secret), member.OrgID, member.UserID, lifetime)
	return wrap("create a session", err)
}

// MemberBySession returns ErrNotFound for a session that is unknown or has expired.
func (s *Store) MemberBySession(ctx context.Context, secret string) (Member, error) {
	member, err := one[Member](ctx, s.pool, `
		SELECT m.* FROM sessions s JOIN `+members+` USING (org_id, user_id)
		WHERE s.hash = $1 AND s.expires_at > now()`, hashOf(secret))
	return member, wrap("find a session", err)
}

// DeleteSession ends a session, if there is one.
func (s *Store) DeleteSession(ctx context.Context, secret string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM sessions WHERE hash = $1`, hashOf(secret))
	return wrap("end a session", err)
}
