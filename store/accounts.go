package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/report"
)

// Account is a person, apart from any organization.
type Account struct {
	ID, Email string
	// PasswordHash is empty for someone who signs in only through OIDC.
	PasswordHash string
}

const accountColumns = `id, email, password_hash`

// AccountByEmail returns ErrNotFound if the address has none.
func (s *Store) AccountByEmail(ctx context.Context, email string) (Account, error) {
	account, err := one[Account](ctx, s.pool, `SELECT `+accountColumns+` FROM users WHERE email = $1`, email)
	return account, wrap("find a person", err)
}

// Accounts lists everyone on the instance.
func (s *Store) Accounts(ctx context.Context) ([]report.Account, error) {
	accounts, err := all[report.Account](ctx, s.pool, `
		SELECT email, `+organizationsOfUser+`, instance_admin, password_hash <> '', oidc_subject IS NOT NULL
		FROM users u ORDER BY email`)
	return accounts, wrap("list accounts", err)
}

// ChangePassword also ends the person's one-time links, and all their sessions but one.
func (s *Store) ChangePassword(ctx context.Context, userID, hash, keptSession string) error {
	_, err := s.pool.Exec(ctx, `
		WITH ended AS (DELETE FROM sessions WHERE user_id = $1 AND hash <> $3),
		     spent AS (DELETE FROM links WHERE user_id = $1)
		UPDATE users SET password_hash = $2 WHERE id = $1`, userID, hash, hashOf(keptSession))
	return wrap("change a password", err)
}

// CreateResetLink replaces the person's earlier one-time links.
func (s *Store) CreateResetLink(ctx context.Context, secret, userID string, lifetime time.Duration) error {
	if _, err := s.pool.Exec(ctx, `DELETE FROM links WHERE user_id = $1`, userID); err != nil {
		return wrap("end earlier links", err)
	}
	return s.CreateLink(ctx, ResetLink, secret, userID, lifetime)
}

// AccountByResetLink returns ErrNotFound unless the link can still be used.
func (s *Store) AccountByResetLink(ctx context.Context, secret string) (Account, error) {
	account, err := one[Account](ctx, s.pool, `
		SELECT `+accountColumns+` FROM users
		WHERE id = (SELECT user_id FROM links WHERE hash = $1 AND purpose = $2 AND expires_at > now())`, hashOf(secret), ResetLink)
	return account, wrap("find a link", err)
}

// RevokedToken names a token that has been ended.
type RevokedToken struct{ OrgID, Name string }

// ResetPassword spends the link, and gives the account to its holder alone: every session and any OIDC identity go,
// and so do the tokens unless they are to be kept.
func (s *Store) ResetPassword(ctx context.Context, secret, hash string, keepTokens bool) (revoked []RevokedToken, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) (err error) {
		var userID string
		if err := tx.QueryRow(ctx, `
			WITH l AS (DELETE FROM links WHERE hash = $1 AND purpose = $2 AND expires_at > now() RETURNING user_id),
			     ended AS (DELETE FROM sessions WHERE user_id = (SELECT user_id FROM l))
			UPDATE users SET password_hash = $3, email_proven = true, oidc_issuer = NULL, oidc_subject = NULL
			WHERE id = (SELECT user_id FROM l) RETURNING id`, hashOf(secret), ResetLink, hash).Scan(&userID); err != nil || keepTokens {
			return err
		}
		revoked, err = all[RevokedToken](ctx, tx, `DELETE FROM api_tokens WHERE user_id = $1 RETURNING org_id, name`, userID)
		return err
	})
	return revoked, wrap("reset a password", err)
}

// AccountByIdentity finds whoever has signed in through the OIDC provider as this subject before.
func (s *Store) AccountByIdentity(ctx context.Context, issuer, subject string) (Account, error) {
	account, err := one[Account](ctx, s.pool, `
		SELECT `+accountColumns+` FROM users WHERE oidc_issuer = $1 AND oidc_subject = $2`, issuer, subject)
	return account, wrap("find a person", err)
}

// BindIdentity ties an account to the subject whom the provider gives its address, or returns ErrConflict if it is
// tied to another. A password, sessions and tokens from before the address was proven may be someone else's, so they go.
func (s *Store) BindIdentity(ctx context.Context, userID, issuer, subject string) error {
	return wrap("bind an identity", pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `
			WITH u AS (UPDATE users SET password_hash = '', email_proven = true WHERE id = $1 AND NOT email_proven RETURNING id),
			     revoked AS (DELETE FROM api_tokens WHERE user_id = (SELECT id FROM u))
			DELETE FROM sessions WHERE user_id = (SELECT id FROM u)`, userID); err != nil {
			return err
		}
		bound, err := tx.Exec(ctx, `
			UPDATE users SET oidc_issuer = $2, oidc_subject = $3
			WHERE id = $1 AND (oidc_issuer IS DISTINCT FROM $2 OR oidc_subject = $3)`, userID, issuer, subject)
		if err == nil && bound.RowsAffected() == 0 {
			return ErrConflict
		}
		return err
	}))
}
