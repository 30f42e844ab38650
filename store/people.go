package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Role is what a member may do in an organization.
type Role string

// Each role may do all that the ones before it may.
const (
	Viewer Role = "viewer"
	Editor Role = "editor"
	Admin  Role = "admin"
)

// Roles lists the roles in rising order.
var Roles = []Role{Viewer, Editor, Admin}

// Covers reports whether r may do all that other may. An unknown role neither covers nor is covered.
func (r Role) Covers(other Role) bool {
	needed := slices.Index(Roles, other)
	return needed >= 0 && slices.Index(Roles, r) >= needed
}

// Member is a person in one organization.
type Member struct {
	UserID, Email  string
	OrgID, OrgName string
	Role           Role
}

// members has Member's fields as its columns.
const members = `(
	SELECT m.user_id, u.email, m.org_id, o.name AS org_name, m.role
	FROM memberships m JOIN users u ON u.id = m.user_id JOIN organizations o ON o.id = m.org_id
	ORDER BY m.created_at) m`

// Holder is whoever holds a session or a token.
type Holder struct {
	Member
	InstanceAdmin bool
	// Organizations is set for a session, and TokenName for a token.
	Organizations []string
	TokenName     string
}

// Founder describes an organization and its first administrator.
type Founder struct {
	Organization, Email, PasswordHash string
	// Token, if set, becomes an API token of theirs.
	Token string
}

// HasPeople reports whether anyone has an account.
func (s *Store) HasPeople(ctx context.Context) (bool, error) {
	var found bool
	err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM users)`).Scan(&found)
	return found, wrap("look for people", err)
}

// CreateFirstAdmin creates the instance's administrator, or returns ErrConflict if anyone has an account.
func (s *Store) CreateFirstAdmin(ctx context.Context, founder Founder) (member Member, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `LOCK users IN EXCLUSIVE MODE`); err != nil {
			return err
		}
		var taken bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM users)`).Scan(&taken); err != nil {
			return err
		}
		if taken {
			return ErrConflict
		}
		member, err = found(ctx, tx, founder, true)
		return err
	})
	return member, wrap("create the first administrator", err)
}

// CreateOrganization creates an organization, and an account for its administrator.
func (s *Store) CreateOrganization(ctx context.Context, founder Founder) (member Member, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		member, err = found(ctx, tx, founder, false)
		return err
	})
	return member, wrap("create an organization", err)
}

func found(ctx context.Context, tx pgx.Tx, founder Founder, instanceAdmin bool) (Member, error) {
	member := Member{Email: founder.Email, OrgName: founder.Organization, Role: Admin}
	err := tx.QueryRow(ctx, `
		WITH o AS (INSERT INTO organizations (name) VALUES ($1) RETURNING id),
		     u AS (INSERT INTO users (email, password_hash, instance_admin) VALUES ($2, $3, $4) RETURNING id)
		INSERT INTO memberships (org_id, user_id, role) SELECT o.id, u.id, 'admin' FROM o, u
		RETURNING org_id, user_id`,
		founder.Organization, founder.Email, founder.PasswordHash, instanceAdmin).Scan(&member.OrgID, &member.UserID)
	if err == nil && founder.Token != "" {
		_, err = insertToken(ctx, tx, member, NewToken{Name: "bootstrap", Role: Admin, Secret: founder.Token})
	}
	return member, err
}

// MemberByEmail returns the person in the first organization that they joined.
func (s *Store) MemberByEmail(ctx context.Context, email string) (Member, error) {
	member, err := one[Member](ctx, s.pool, `SELECT m.* FROM `+members+` WHERE email = $1 LIMIT 1`, email)
	return member, wrap("find a person", err)
}
