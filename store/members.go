package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/report"
)

var (
	// ErrLastAdmin means that a change would leave an organization without an admin.
	ErrLastAdmin = errors.New("the organization would have no admin")
	// ErrLastMembership means that a change would leave the instance's administrator unable to sign in.
	ErrLastMembership = errors.New("the instance's administrator would belong to no organization")
)

// Members lists the organization's people by email address.
func (s *Store) Members(ctx context.Context, orgID string) ([]report.Member, error) {
	people, err := all[report.Member](ctx, s.pool, `
		SELECT u.id, u.email, m.role, m.created_at FROM memberships m JOIN users u ON u.id = m.user_id
		WHERE m.org_id = $1 ORDER BY u.email`, orgID)
	return people, wrap("list members", err)
}

// SetRole also withdraws the invitations of a member who is no longer an admin.
func (s *Store) SetRole(ctx context.Context, orgID, userID string, role Role) error {
	return wrap("change a role", s.keepingAnAdmin(ctx, orgID, func(tx pgx.Tx) error {
		return touched(tx.Exec(ctx, `
			WITH withdrawn AS (DELETE FROM invitations WHERE org_id = $1 AND user_id = $2 AND $3::member_role <> 'admin')
			UPDATE memberships SET role = $3 WHERE org_id = $1 AND user_id = $2`, orgID, userID, role))
	}))
}

// RemoveMember also ends their tokens and invitations. Their sessions move to another organization, if they have one.
func (s *Store) RemoveMember(ctx context.Context, orgID, userID string) error {
	return wrap("remove a member", s.keepingAnAdmin(ctx, orgID, func(tx pgx.Tx) error {
		var instanceAdmin bool
		if err := tx.QueryRow(ctx, `SELECT instance_admin FROM users WHERE id = $1 FOR NO KEY UPDATE`, userID).Scan(&instanceAdmin); err != nil {
			return err
		}
		other, err := one[Member](ctx, tx, `SELECT m.* FROM `+members+` WHERE org_id <> $1 AND user_id = $2 LIMIT 1`, orgID, userID)
		switch {
		case err == nil:
			_, err = tx.Exec(ctx, `UPDATE sessions SET org_id = $3 WHERE org_id = $1 AND user_id = $2`, orgID, userID, other.OrgID)
		case errors.Is(err, ErrNotFound) && instanceAdmin:
			err = ErrLastMembership
		case errors.Is(err, ErrNotFound):
			err = nil
		}
		if err != nil {
			return err
		}
		return touched(tx.Exec(ctx, `DELETE FROM memberships WHERE org_id = $1 AND user_id = $2`, orgID, userID))
	}))
}

// keepingAnAdmin makes an organization's changes take turns, so that two admins cannot each remove the other.
func (s *Store) keepingAnAdmin(ctx context.Context, orgID string, change func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT FROM organizations WHERE id = $1 FOR NO KEY UPDATE`, orgID); err != nil {
			return err
		}
		if err := change(tx); err != nil {
			return err
		}
		err := touched(tx.Exec(ctx, `SELECT FROM memberships WHERE org_id = $1 AND role = 'admin'`, orgID))
		if errors.Is(err, ErrNotFound) {
			return ErrLastAdmin
		}
		return err
	})
}
