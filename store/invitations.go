package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/report"
)

// NewInvitation describes an invitation to save. Only a hash of its secret is kept.
type NewInvitation struct {
	Email, Secret string
	Role          Role
	Lifetime      time.Duration
}

const invitationColumns = `id, (SELECT name FROM organizations WHERE id = i.org_id), email, role,
	(SELECT email FROM users WHERE id = i.user_id), expires_at, '' AS link`

// CreateInvitation replaces any earlier one of the organization's to that address.
func (s *Store) CreateInvitation(ctx context.Context, by Member, invitation NewInvitation) (report.Invitation, error) {
	created, err := one[report.Invitation](ctx, s.pool, `
		INSERT INTO invitations AS i (org_id, user_id, hash, email, role, expires_at) VALUES ($1, $2, $3, $4, $5, now() + $6::interval)
		ON CONFLICT (org_id, email) DO UPDATE SET user_id = $2, hash = $3, role = $5, expires_at = excluded.expires_at
		RETURNING `+invitationColumns,
		by.OrgID, by.UserID, hashOf(invitation.Secret), invitation.Email, invitation.Role, invitation.Lifetime)
	return created, wrap("create an invitation", err)
}

// Invitations lists those that can still be used.
func (s *Store) Invitations(ctx context.Context, orgID string) ([]report.Invitation, error) {
	open, err := all[report.Invitation](ctx, s.pool, `
		SELECT `+invitationColumns+` FROM invitations i WHERE org_id = $1 AND expires_at > now() ORDER BY i.email`, orgID)
	return open, wrap("list invitations", err)
}

// DeleteInvitation returns what it withdrew.
func (s *Store) DeleteInvitation(ctx context.Context, orgID, id string) (report.Invitation, error) {
	gone, err := one[report.Invitation](ctx, s.pool, `
		DELETE FROM invitations i WHERE org_id = $1 AND id::text = $2 RETURNING `+invitationColumns, orgID, id)
	return gone, wrap("withdraw an invitation", err)
}

// InvitationBySecret returns ErrNotFound unless the invitation can still be used.
func (s *Store) InvitationBySecret(ctx context.Context, secret string) (report.Invitation, error) {
	found, err := one[report.Invitation](ctx, s.pool, `
		SELECT `+invitationColumns+` FROM invitations i WHERE hash = $1 AND expires_at > now()`, hashOf(secret))
	return found, wrap("find an invitation", err)
}

// JoinAs spends an invitation on an account that exists.
func (s *Store) JoinAs(ctx context.Context, secret, userID string) (Member, error) {
	member, err := join(ctx, s.pool, secret, userID)
	return member, wrap("accept an invitation", err)
}

// JoinAsNew spends an invitation on a new account, or returns ErrConflict if its address has one.
// The address counts as proven only if the instance's administrator, who could reset any password, sent the link.
func (s *Store) JoinAsNew(ctx context.Context, secret, passwordHash string) (member Member, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var userID string
		err := tx.QueryRow(ctx, `
			INSERT INTO users (email, password_hash, email_proven)
			SELECT i.email, $2, sender.instance_admin FROM invitations i JOIN users sender ON sender.id = i.user_id WHERE hash = $1
			RETURNING id`, hashOf(secret), passwordHash).Scan(&userID)
		if err == nil {
			member, err = join(ctx, tx, secret, userID)
		}
		return err
	})
	return member, wrap("accept an invitation", err)
}

func join(ctx context.Context, db querier, secret, userID string) (Member, error) {
	return one[Member](ctx, db, `
		WITH i AS (DELETE FROM invitations WHERE hash = $1 AND expires_at > now() RETURNING org_id, role)
		INSERT INTO memberships AS m (org_id, user_id, role) SELECT org_id, $2, role FROM i
		ON CONFLICT (org_id, user_id) DO UPDATE SET role = m.role
		RETURNING user_id, (SELECT email FROM users WHERE id = m.user_id), org_id, (SELECT name FROM organizations WHERE id = m.org_id), role`,
		hashOf(secret), userID)
}
