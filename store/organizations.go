package store

import (
	"context"

	"tailrace/internal/report"
)

// Organizations lists all of the instance's, by name.
func (s *Store) Organizations(ctx context.Context) ([]report.Organization, error) {
	found, err := all[report.Organization](ctx, s.pool, `
		SELECT name, (SELECT count(*) FROM memberships WHERE org_id = o.id), created_at FROM organizations o ORDER BY name`)
	return found, wrap("list organizations", err)
}

// AddOrganization makes an existing person the admin of a new organization, or returns ErrConflict if the name is taken.
func (s *Store) AddOrganization(ctx context.Context, name, userID string) (Member, error) {
	member, err := one[Member](ctx, s.pool, `
		WITH o AS (INSERT INTO organizations (name) VALUES ($1) RETURNING id)
		INSERT INTO memberships (org_id, user_id, role, entered_at) SELECT id, $2, 'admin', '-infinity' FROM o
		RETURNING user_id, (SELECT email FROM users WHERE id = $2), org_id, $1, role`, name, userID)
	return member, wrap("create an organization", err)
}

// MoveSession returns ErrNotFound unless the session's person belongs to the named organization.
func (s *Store) MoveSession(ctx context.Context, secret, organization string) error {
	return wrap("switch organization", touched(s.pool.Exec(ctx, `
		WITH moved AS (
		    UPDATE sessions s SET org_id = m.org_id FROM `+members+`
		    WHERE s.hash = $1 AND m.user_id = s.user_id AND m.org_name = $2 RETURNING s.org_id, s.user_id)
		UPDATE memberships SET entered_at = now() WHERE (org_id, user_id) IN (TABLE moved)`, hashOf(secret), organization)))
}

// LastEntered returns the person in the organization that they last joined or switched to.
func (s *Store) LastEntered(ctx context.Context, email string) (Member, error) {
	member, err := one[Member](ctx, s.pool, `
		SELECT m.* FROM `+members+` JOIN memberships USING (org_id, user_id) WHERE email = $1 ORDER BY entered_at DESC LIMIT 1`, email)
	return member, wrap("find a person", err)
}
