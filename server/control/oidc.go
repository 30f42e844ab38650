package control

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"tailrace/server/sso"
	"tailrace/store"
)

// OIDCCallbackPath is where the provider sends the browser back to, under the public URL.
const OIDCCallbackPath = "/sign-in/oidc/callback"

var errNoOIDC = Problem(http.StatusNotFound, "this server has no OIDC provider")

// OIDCName is what to call the provider, or "" if there is none.
func (c *Control) OIDCName() string {
	if c.access.OIDC == nil {
		return ""
	}
	return c.access.OIDC.Name
}

// BeginOIDC returns where to send the browser, which must keep the attempt until it comes back.
func (c *Control) BeginOIDC(ctx context.Context) (string, sso.Attempt, error) {
	if c.access.OIDC == nil {
		return "", sso.Attempt{}, errNoOIDC
	}
	location, attempt, err := c.access.OIDC.Begin(ctx)
	return location, attempt, c.explainOIDC(ctx, err)
}

// FinishOIDC returns a session for a member, or for the person whom the invitation, if not empty, is for.
func (c *Control) FinishOIDC(ctx context.Context, attempt sso.Attempt, answer url.Values, invitation string) (string, error) {
	if c.access.OIDC == nil {
		return "", errNoOIDC
	}
	identity, err := c.access.OIDC.Finish(ctx, attempt, answer)
	if err != nil {
		return "", c.explainOIDC(ctx, err)
	}
	if identity.Email, err = normalEmail(identity.Email); err != nil {
		return "", c.explainOIDC(ctx, sso.ErrUnverified)
	}
	if invitation != "" {
		return c.joinAsIdentity(ctx, identity, invitation)
	}
	account, err := c.accountOf(ctx, identity)
	if err != nil {
		return "", ifNotFound(err, notAMember(identity.Email))
	}
	return c.startSessionOf(ctx, account.Email)
}

func (c *Control) joinAsIdentity(ctx context.Context, identity sso.Identity, link string) (string, error) {
	invitation, err := c.Invitation(ctx, link)
	if err != nil {
		return "", err
	}
	if invitation.Email != identity.Email {
		return "", invitedAnother(invitation, identity.Email)
	}
	var member store.Member
	account, err := c.accountOf(ctx, identity)
	if err == nil {
		member, err = c.store.JoinAs(ctx, link, account.ID)
	} else if errors.Is(err, store.ErrNotFound) {
		if member, err = c.store.JoinAsNew(ctx, link, ""); err == nil {
			c.auditInstance(ctx, member.Email, "created an account, invited by", invitation.InvitedBy)
			_, err = c.accountOf(ctx, identity)
		}
	}
	return c.welcome(ctx, member, err)
}

// accountOf goes by the address only the first time, since a provider can give an address to someone new.
func (c *Control) accountOf(ctx context.Context, identity sso.Identity) (store.Account, error) {
	account, err := c.store.AccountByIdentity(ctx, identity.Issuer, identity.Subject)
	if !errors.Is(err, store.ErrNotFound) {
		return account, err
	}
	if account, err = c.store.AccountByEmail(ctx, identity.Email); err != nil {
		return account, err
	}
	err = c.store.BindIdentity(ctx, account.ID, identity.Issuer, identity.Subject)
	if errors.Is(err, store.ErrConflict) {
		return account, problem(http.StatusForbidden, "the account of "+identity.Email+" belongs to another user of "+c.OIDCName(),
			"If it is yours, ask the instance's administrator for a reset link.")
	}
	if err == nil {
		c.auditInstance(ctx, account.Email, "first signed in with", c.OIDCName())
	}
	return account, err
}

func (c *Control) explainOIDC(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sso.ErrStale):
		return problem(http.StatusBadRequest, err.Error(), "Start again.")
	case errors.Is(err, sso.ErrDenied), errors.Is(err, sso.ErrUnverified):
		return problem(http.StatusForbidden, err.Error(), "Ask whoever manages "+c.OIDCName()+" for you.")
	}
	c.log.ErrorContext(ctx, "an OIDC sign-in failed", "error", err)
	return problem(http.StatusBadGateway, "signing in with "+c.OIDCName()+" failed", "Try again. The server's log has the cause.")
}
