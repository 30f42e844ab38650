package control

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"tailrace/internal/report"
)

// operator stands in the audit log for whoever runs commands on the server.
const operator = "operator"

// PasswordChange is a request from a browser. Session is that browser's, and Address is for throttling.
type PasswordChange struct{ Current, New, Session, Address string }

// HasPassword is false for someone who signs in only through OIDC.
func (c *Control) HasPassword(ctx context.Context, actor Actor) (bool, error) {
	account, err := c.store.AccountByEmail(ctx, actor.Email)
	return account.PasswordHash != "", err
}

// ChangePassword ends the person's other sessions.
func (c *Control) ChangePassword(ctx context.Context, actor Actor, change PasswordChange) error {
	hash, err := c.passwords.hash(ctx, change.New)
	if err != nil {
		return err
	}
	if _, err = c.checkPassword(ctx, actor.Email, change.Current, change.Address); errors.Is(err, errBadCredentials) {
		return invalid("that is not your current password")
	} else if err != nil {
		return err
	}
	if err := c.store.ChangePassword(ctx, actor.UserID, hash, change.Session); err != nil {
		return err
	}
	c.auditInstance(ctx, actor.Email, "changed the password of", actor.Email)
	return nil
}

// IssueResetLink returns a one-time link that sets the person's password. No token may ask for one, since a token
// is for one organization and an account spans them.
func (c *Control) IssueResetLink(ctx context.Context, actor Actor, email string) (string, error) {
	if err := actor.requireInstanceAdminInPerson(); err != nil {
		return "", err
	}
	return c.issueResetLink(ctx, actor.Email, email)
}

// ResetLink is IssueResetLink for the operator.
func (c *Control) ResetLink(ctx context.Context, email string) (string, error) {
	return c.issueResetLink(ctx, operator, email)
}

func (c *Control) issueResetLink(ctx context.Context, who, email string) (string, error) {
	email, err := normalEmail(email)
	if err != nil {
		return "", err
	}
	account, err := c.store.AccountByEmail(ctx, email)
	if err != nil {
		return "", ifNotFound(err, Problem(http.StatusNotFound, fmt.Sprintf("there is no account for %s", email)))
	}
	secret := rand.Text()
	if err := c.store.CreateResetLink(ctx, secret, account.ID, linkLifetime); err != nil {
		return "", err
	}
	c.auditInstance(ctx, who, "issued a reset link for", email)
	return c.PublicURL() + ResetPrefix + secret, nil
}

var errResetLinkGone = problem(http.StatusGone, "this reset link has been used or replaced, or has expired",
	"Ask the instance's administrator for a new one.")

// CheckResetLink returns the address whose password the link sets.
func (c *Control) CheckResetLink(ctx context.Context, link string) (string, error) {
	account, err := c.store.AccountByResetLink(ctx, link)
	return account.Email, ifNotFound(err, errResetLinkGone)
}

// ResetPassword spends the link, ends all of the person's sessions and perhaps their tokens, and returns a new session.
func (c *Control) ResetPassword(ctx context.Context, link, password string, keepTokens bool) (string, error) {
	email, err := c.CheckResetLink(ctx, link)
	if err != nil {
		return "", err
	}
	hash, err := c.passwords.hash(ctx, password)
	if err != nil {
		return "", err
	}
	revoked, err := c.store.ResetPassword(ctx, link, hash, keepTokens)
	if err != nil {
		return "", ifNotFound(err, errResetLinkGone)
	}
	c.auditInstance(ctx, email, "used a reset link for", email)
	for _, token := range revoked {
		c.record(ctx, token.OrgID, report.AuditEvent{Actor: email, Action: "reset their password, which revoked token", Subject: token.Name})
	}
	member, err := c.store.LastEntered(ctx, email)
	if err != nil {
		return "", ifNotFound(err, problem(http.StatusForbidden, "your password is set, but you belong to no organization", askForInvitation))
	}
	return c.startSession(ctx, member)
}
