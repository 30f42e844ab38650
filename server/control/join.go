package control

import (
	"context"
	"errors"
	"net/http"

	"tailrace/internal/report"
	"tailrace/store"
)

var errInvitationGone = problem(http.StatusGone, "this invitation has been used or revoked, or has expired",
	"If you have joined already, sign in. Otherwise ask for a new invitation.")

// Invitation describes a link to whoever holds it. It is the same whether or not the address has an account.
func (c *Control) Invitation(ctx context.Context, link string) (report.Invitation, error) {
	invitation, err := c.store.InvitationBySecret(ctx, link)
	return invitation, ifNotFound(err, errInvitationGone)
}

// Join accepts an invitation to the person who is signed in, and returns a session in its organization.
func (c *Control) Join(ctx context.Context, actor Actor, link string) (string, error) {
	invitation, err := c.Invitation(ctx, link)
	if err != nil {
		return "", err
	}
	if actor.Email != invitation.Email || actor.viaToken() {
		return "", invitedAnother(invitation, actor.Email)
	}
	member, err := c.store.JoinAs(ctx, link, actor.UserID)
	return c.welcome(ctx, member, err)
}

// JoinWithPassword creates the invited account. If there is one, the password must be its own: the link alone,
// which its maker has seen too, opens nobody's account.
func (c *Control) JoinWithPassword(ctx context.Context, link, password, address string) (string, error) {
	invitation, err := c.Invitation(ctx, link)
	if err != nil {
		return "", err
	}
	hash, err := c.passwords.hash(ctx, password)
	if err != nil {
		return "", err
	}
	member, err := c.store.JoinAsNew(ctx, link, hash)
	if errors.Is(err, store.ErrConflict) {
		member, err = c.joinAsExisting(ctx, invitation, link, password, address)
	} else if err == nil {
		c.auditInstance(ctx, member.Email, "created an account, invited by", invitation.InvitedBy)
	}
	return c.welcome(ctx, member, err)
}

func (c *Control) joinAsExisting(ctx context.Context, invitation report.Invitation, link, password, address string) (store.Member, error) {
	account, err := c.checkPassword(ctx, invitation.Email, password, address)
	if errors.Is(err, errBadCredentials) {
		c.auditInstance(ctx, invitation.Email, "was refused for a wrong password, invited by", invitation.InvitedBy)
		return store.Member{}, problem(http.StatusUnauthorized, "that password was not accepted",
			"If you have forgotten yours, ask the instance's administrator for a reset link.")
	}
	if err != nil {
		return store.Member{}, err
	}
	return c.store.JoinAs(ctx, link, account.ID)
}

// welcome takes the outcome of spending an invitation.
func (c *Control) welcome(ctx context.Context, member store.Member, err error) (string, error) {
	if err != nil {
		return "", ifNotFound(err, errInvitationGone)
	}
	c.audit(ctx, Actor{Member: member}, "joined as", string(member.Role))
	return c.startSession(ctx, member)
}

func invitedAnother(invitation report.Invitation, signedIn string) error {
	return problem(http.StatusForbidden, "this invitation is for "+invitation.Email+", and you signed in as "+signedIn,
		"Sign in with the invited address, or ask for an invitation to yours.")
}
