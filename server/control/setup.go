package control

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"tailrace/store"
)

// One-time links are these paths followed by a secret.
const (
	SetupPrefix      = "/setup/"
	SignInPrefix     = "/sign-in/"
	ResetPrefix      = "/sign-in/reset/"
	InvitationPrefix = "/invitations/"
)

const (
	firstOrganization = "default"
	linkLifetime      = 24 * time.Hour
)

// Bootstrap creates the first administrator, the organization "default" and, unless it is empty, the API token.
// It does nothing once anyone has an account. It is for the operator, so it takes no actor.
func (c *Control) Bootstrap(ctx context.Context, email, password, token string) error {
	if needed, err := c.NeedsSetup(ctx); err != nil || !needed {
		return err
	}
	if _, err := c.createFirstAdmin(ctx, email, password, strings.TrimSpace(token)); !errors.Is(err, store.ErrConflict) {
		return err
	}
	return nil // another process got there first
}

// NeedsSetup reports whether nobody has an account yet.
func (c *Control) NeedsSetup(ctx context.Context) (bool, error) {
	found, err := c.store.HasPeople(ctx)
	return !found, err
}

// SetupPath returns a fresh one-time link that creates the first administrator, or "" if there is one already.
// It is for the operator.
func (c *Control) SetupPath(ctx context.Context) (string, error) {
	if needed, err := c.NeedsSetup(ctx); err != nil || !needed {
		return "", err
	}
	secret := rand.Text()
	return SetupPrefix + secret, c.store.CreateLink(ctx, store.SetupLink, secret, "", linkLifetime)
}

// CheckSetupLink fails unless the link can still create the first administrator.
func (c *Control) CheckSetupLink(ctx context.Context, link string) error {
	needed, err := c.NeedsSetup(ctx)
	if err != nil {
		return err
	}
	if !needed {
		return errAlreadySetUp
	}
	return ifNotFound(c.store.CheckLink(ctx, store.SetupLink, link),
		problem(http.StatusGone, "this set-up link is not valid, or has expired", "Restart the server to get a new one."))
}

var errAlreadySetUp = problem(http.StatusGone, "Tailrace has been set up already", "Sign in with your email address and password.")

// SetUp creates the first administrator, which ends every set-up link, and returns their session.
func (c *Control) SetUp(ctx context.Context, link, email, password string) (string, error) {
	if err := c.CheckSetupLink(ctx, link); err != nil {
		return "", err
	}
	member, err := c.createFirstAdmin(ctx, email, password, "")
	if errors.Is(err, store.ErrConflict) {
		return "", errAlreadySetUp
	}
	if err != nil {
		return "", err
	}
	return c.startSession(ctx, member)
}

func (c *Control) createFirstAdmin(ctx context.Context, email, password, token string) (store.Member, error) {
	email, err := normalEmail(email)
	if err != nil {
		return store.Member{}, err
	}
	hash, err := c.passwords.hash(ctx, password)
	if err != nil {
		return store.Member{}, err
	}
	member, err := c.store.CreateFirstAdmin(ctx, store.Founder{Organization: firstOrganization, Email: email, PasswordHash: hash, Token: token})
	if err == nil {
		c.auditInstance(ctx, email, "created organization", firstOrganization)
	}
	return member, err
}
