package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tailrace/internal/report"
	"tailrace/store"
)

const (
	// tokenPrefix lets secret scanners recognise a token.
	tokenPrefix        = "tailrace_"
	maxTokenNameLength = 100
	maxTokenDays       = 3650
)

// AuthenticateToken returns the token's owner, limited to the token's role.
func (c *Control) AuthenticateToken(ctx context.Context, token string) (Actor, error) {
	const fix = "Create a token on the dashboard's API tokens page, and send it as Authorization: Bearer TOKEN (the CLI reads TAILRACE_TOKEN)."
	if token == "" {
		return Actor{}, problem(http.StatusUnauthorized, "the request has no API token", fix)
	}
	holder, err := c.store.MemberByToken(ctx, token)
	return actorOf(holder), ifNotFound(err, problem(http.StatusUnauthorized, "the API token is unknown, revoked or expired", fix))
}

// IssueToken returns the secret of a new token with the person's own role. It is for the operator.
func (c *Control) IssueToken(ctx context.Context, email, name string) (string, error) {
	member, err := c.member(ctx, email)
	if err != nil {
		return "", err
	}
	token, err := c.CreateToken(ctx, Actor{Member: member}, report.TokenRequest{Name: name})
	return token.Secret, err
}

// CreateToken returns the new token with its secret, which cannot be read again.
func (c *Control) CreateToken(ctx context.Context, actor Actor, request report.TokenRequest) (report.Token, error) {
	if _, err := actor.tokenScope(); err != nil {
		return report.Token{}, err
	}
	token, err := newToken(request, actor.Role)
	if err != nil {
		return report.Token{}, err
	}
	if err := actor.require(token.Role); err != nil {
		return report.Token{}, err
	}
	created, err := c.store.CreateToken(ctx, actor.Member, token)
	if err != nil {
		return report.Token{}, err
	}
	c.audit(ctx, actor, "created token", token.Name+" as "+string(token.Role))
	created.Secret = token.Secret
	return created, nil
}

func newToken(request report.TokenRequest, defaultRole store.Role) (store.NewToken, error) {
	token := store.NewToken{
		Name:   strings.TrimSpace(request.Name),
		Role:   cmp.Or(store.Role(request.Role), defaultRole),
		Secret: tokenPrefix + rand.Text(),
	}
	switch days := request.ExpiresInDays; {
	case token.Name == "" || utf8.RuneCountInString(token.Name) > maxTokenNameLength || !isPlain(token.Name):
		return token, invalid("a token's name is one line of 1 to %d characters", maxTokenNameLength)
	case !slices.Contains(store.Roles, token.Role):
		return token, invalid("a token's role is admin, editor or viewer")
	case days < 0 || days > maxTokenDays:
		return token, invalid("a token expires in 1 to %d days, or never", maxTokenDays)
	case days > 0:
		token.ExpiresAt = new(time.Now().AddDate(0, 0, days))
	}
	return token, nil
}

// Tokens lists the actor's tokens, or all of the organization's for an administrator.
func (c *Control) Tokens(ctx context.Context, actor Actor) ([]report.Token, error) {
	owner, err := actor.tokenScope()
	if err != nil {
		return nil, err
	}
	return c.store.Tokens(ctx, actor.OrgID, owner)
}

// RevokeToken deletes one of the tokens that Tokens lists.
func (c *Control) RevokeToken(ctx context.Context, actor Actor, id string) error {
	owner, err := actor.tokenScope()
	if err != nil {
		return err
	}
	revoked, err := c.store.DeleteToken(ctx, actor.OrgID, owner, storable(id))
	if err == nil {
		c.audit(ctx, actor, "revoked token", revoked.Name+" of "+revoked.Owner)
	}
	return ifNotFound(err, noSuchID("token", id))
}

// tokenScope returns the person whose tokens the actor manages, or "" for everyone's. A limited token manages
// none, or it could outlive its own revocation and revoke its owner's stronger ones.
func (a Actor) tokenScope() (userID string, err error) {
	if a.viaToken() || a.Role == store.Admin {
		return "", a.require(store.Admin)
	}
	return a.UserID, a.require(store.Viewer)
}
