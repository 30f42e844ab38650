package store

import (
	"context"
	"time"
)

// Purpose is the one thing that a link can be used for.
type Purpose string

// The purposes of links.
const (
	SetupLink  Purpose = "setup"
	SignInLink Purpose = "sign_in"
	ResetLink  Purpose = "reset"
)

// CreateLink saves a one-time link. userID is empty for a link that belongs to nobody.
func (s *Store) CreateLink(ctx context.Context, purpose Purpose, secret, userID string, lifetime time.Duration) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO links (hash, purpose, user_id, expires_at) VALUES ($1, $2, nullif($3, '')::uuid, now() + $4::interval)`,
		hashOf(secret), purpose, userID, lifetime)
	return wrap("create a link", err)
}

// CheckLink returns ErrNotFound unless the link can still be used.
func (s *Store) CheckLink(ctx context.Context, purpose Purpose, secret string) error {
	return wrap("find a link", touched(s.pool.Exec(ctx, `
		SELECT FROM links WHERE hash = $1 AND purpose = $2 AND expires_at > now()`, hashOf(secret), purpose)))
}

// UseLink spends a link, and returns the email address of the person that it belongs to, if any.
func (s *Store) UseLink(ctx context.Context, purpose Purpose, secret string) (email string, err error) {
	err = s.pool.QueryRow(ctx, `
		DELETE FROM links WHERE hash = $1 AND purpose = $2 AND expires_at > now()
		RETURNING coalesce((SELECT email FROM users WHERE id = user_id), '')`, hashOf(secret), purpose).Scan(&email)
	return email, wrap("use a link", err)
}
