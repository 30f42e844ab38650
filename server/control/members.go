package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"tailrace/internal/report"
	"tailrace/store"
)

// CanAdminister reports whether the actor may manage the organization's people and read its audit log.
func (a Actor) CanAdminister() bool { return a.Role.Covers(store.Admin) }

// Members lists the organization's people.
func (c *Control) Members(ctx context.Context, actor Actor) ([]report.Member, error) {
	if err := actor.require(store.Viewer); err != nil {
		return nil, err
	}
	return c.store.Members(ctx, actor.OrgID)
}

// SetRole takes effect on the member's next request, also for their tokens.
func (c *Control) SetRole(ctx context.Context, actor Actor, id, role string) (report.Member, error) {
	member, err := c.memberByID(ctx, actor, store.Admin, id)
	if err != nil || member.Role == role {
		return member, err
	}
	if err := checkRole(role); err != nil {
		return report.Member{}, err
	}
	if err := c.store.SetRole(ctx, actor.OrgID, id, store.Role(role)); err != nil {
		return report.Member{}, explainMemberChange(err, member)
	}
	c.audit(ctx, actor, "changed the role of", fmt.Sprintf("%s from %s to %s", member.Email, member.Role, role))
	member.Role = role
	return member, nil
}

// RemoveMember needs an admin, except that a person who has signed in may leave.
func (c *Control) RemoveMember(ctx context.Context, actor Actor, id string) error {
	needed := store.Admin
	if id == actor.UserID && !actor.viaToken() {
		needed = store.Viewer
	}
	member, err := c.memberByID(ctx, actor, needed, id)
	if err != nil {
		return err
	}
	if err := c.store.RemoveMember(ctx, actor.OrgID, id); err != nil {
		return explainMemberChange(err, member)
	}
	c.audit(ctx, actor, "removed member", member.Email)
	return nil
}

func (c *Control) memberByID(ctx context.Context, actor Actor, needed store.Role, id string) (report.Member, error) {
	if err := actor.require(needed); err != nil {
		return report.Member{}, err
	}
	members, err := c.store.Members(ctx, actor.OrgID)
	if err != nil {
		return report.Member{}, err
	}
	if i := slices.IndexFunc(members, func(m report.Member) bool { return m.ID == id }); i >= 0 {
		return members[i], nil
	}
	return report.Member{}, noSuchID("member", id)
}

func explainMemberChange(err error, member report.Member) error {
	switch {
	case errors.Is(err, store.ErrLastAdmin):
		return problem(http.StatusConflict, "the organization would have no admin left: "+member.Email+" is the only one",
			"Make someone else an admin first.")
	case errors.Is(err, store.ErrLastMembership):
		return problem(http.StatusConflict, "the instance's administrator must belong to an organization, or they could not sign in",
			"They can create or join another one first.")
	}
	return ifNotFound(err, noSuchID("member", member.ID))
}

func checkRole(role string) error {
	if !slices.Contains(store.Roles, store.Role(role)) {
		return invalid("a role is admin, editor or viewer")
	}
	return nil
}

func noSuchID(kind, id string) *report.Problem {
	return Problem(http.StatusNotFound, fmt.Sprintf("there is no %s with the id %q", kind, id))
}
