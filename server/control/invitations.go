package control

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
)

const invitationLifetime = 7 * 24 * time.Hour

// Invite returns a link that cannot be read again. It never looks at accounts, so it cannot show who has one.
func (c *Control) Invite(ctx context.Context, actor Actor, request report.InvitationRequest) (report.Invitation, error) {
	if err := actor.require(store.Admin); err != nil {
		return report.Invitation{}, err
	}
	email, err := c.invitableEmail(ctx, actor, request.Email)
	if err == nil {
		err = checkRole(request.Role)
	}
	if err != nil {
		return report.Invitation{}, err
	}
	secret := rand.Text()
	invitation, err := c.store.CreateInvitation(ctx, actor.Member,
		store.NewInvitation{Email: email, Role: store.Role(request.Role), Secret: secret, Lifetime: invitationLifetime})
	if err != nil {
		return report.Invitation{}, err
	}
	c.audit(ctx, actor, "invited", email+" as "+request.Role)
	invitation.Link = c.PublicURL() + InvitationPrefix + secret
	return invitation, nil
}

func (c *Control) invitableEmail(ctx context.Context, actor Actor, email string) (string, error) {
	email, err := normalEmail(email)
	if err != nil {
		return "", err
	}
	members, err := c.store.Members(ctx, actor.OrgID)
	if slices.ContainsFunc(members, func(m report.Member) bool { return m.Email == email }) {
		return "", problem(http.StatusConflict, "that person is a member already", "Change their role in the list of members instead.")
	}
	return email, err
}

// Invitations lists those that are still open, without their links.
func (c *Control) Invitations(ctx context.Context, actor Actor) ([]report.Invitation, error) {
	if err := actor.require(store.Admin); err != nil {
		return nil, err
	}
	return c.store.Invitations(ctx, actor.OrgID)
}

// RevokeInvitation ends its link.
func (c *Control) RevokeInvitation(ctx context.Context, actor Actor, id string) error {
	if err := actor.require(store.Admin); err != nil {
		return err
	}
	revoked, err := c.store.DeleteInvitation(ctx, actor.OrgID, storable(id))
	if err == nil {
		c.audit(ctx, actor, "revoked the invitation of", revoked.Email)
	}
	return ifNotFound(err, noSuchID("invitation", id))
}
