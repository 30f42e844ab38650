package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
)

// SessionLifetime is how long a sign-in lasts.
const SessionLifetime = 14 * 24 * time.Hour

// Failed sign-ins that are allowed in one throttleWindow.
const (
	failuresPerAccount = 10
	failuresPerAddress = 50
)

var errBadCredentials = Problem(http.StatusUnauthorized, "that email address and password do not match")

// SignIn returns a new session. address is the client's, for throttling.
func (c *Control) SignIn(ctx context.Context, email, password, address string) (string, error) {
	email, err := normalEmail(email)
	if err != nil {
		return "", err
	}
	if _, err := c.checkPassword(ctx, email, password, address); err != nil {
		return "", err
	}
	return c.startSessionOf(ctx, email)
}

// checkPassword is the only way to try a password, so that every guess is throttled.
func (c *Control) checkPassword(ctx context.Context, email, password, address string) (store.Account, error) {
	byAddress, byAccount := "address "+network(address), "account "+email
	if !c.signIns.allow(byAddress, failuresPerAddress) || !c.signIns.allow(byAccount, failuresPerAccount) {
		return store.Account{}, problem(http.StatusTooManyRequests, "too many sign-ins have failed", "Try again in five minutes.")
	}
	account, err := c.store.AccountByEmail(ctx, email)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return store.Account{}, err
	}
	if matched, err := c.passwords.matches(ctx, password, account.PasswordHash); !matched {
		return store.Account{}, cmp.Or[error](err, errBadCredentials)
	}
	c.signIns.forgive(byAddress)
	c.signIns.forgive(byAccount)
	return account, nil
}

// SignInPath returns a one-time link that signs the person in. It is for the operator.
func (c *Control) SignInPath(ctx context.Context, email string) (string, error) {
	member, err := c.member(ctx, email)
	if err != nil {
		return "", err
	}
	secret := rand.Text()
	return SignInPrefix + secret, c.store.CreateLink(ctx, store.SignInLink, secret, member.UserID, linkLifetime)
}

// SignInByLink spends the link and returns a new session.
func (c *Control) SignInByLink(ctx context.Context, link string) (string, error) {
	email, err := c.store.UseLink(ctx, store.SignInLink, link)
	if err != nil {
		return "", ifNotFound(err, problem(http.StatusGone, "this sign-in link has been used, or has expired",
			"A link works once. If it came from the demo, start the demo again for a new one."))
	}
	return c.startSessionOf(ctx, email)
}

// AuthenticateSession returns whoever signed in.
func (c *Control) AuthenticateSession(ctx context.Context, session string) (Actor, error) {
	holder, err := c.store.MemberBySession(ctx, session)
	return actorOf(holder), ifNotFound(err, Problem(http.StatusUnauthorized, "you are not signed in"))
}

func actorOf(holder store.Holder) Actor {
	return Actor{Member: holder.Member, InstanceAdmin: holder.InstanceAdmin, Organizations: holder.Organizations, tokenName: holder.TokenName}
}

// SignOut ends the session.
func (c *Control) SignOut(ctx context.Context, session string) error {
	return c.store.DeleteSession(ctx, session)
}

func (c *Control) startSessionOf(ctx context.Context, email string) (string, error) {
	member, err := c.store.LastEntered(ctx, email)
	if err != nil {
		return "", ifNotFound(err, notAMember(email))
	}
	return c.startSession(ctx, member)
}

func (c *Control) startSession(ctx context.Context, member store.Member) (string, error) {
	session := rand.Text()
	return session, c.store.CreateSession(ctx, member, session, SessionLifetime)
}

func (c *Control) member(ctx context.Context, email string) (store.Member, error) {
	email, err := normalEmail(email)
	if err != nil {
		return store.Member{}, err
	}
	member, err := c.store.MemberByEmail(ctx, email)
	return member, ifNotFound(err, notAMember(email))
}

const askForInvitation = "Ask an organization's admin for an invitation, and open its link."

func notAMember(email string) *report.Problem {
	return problem(http.StatusForbidden, "no organization has "+email+" as a member", askForInvitation)
}
