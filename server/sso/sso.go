// Package sso asks an OpenID Connect provider who a browser's user is, by the authorization code flow.
package sso

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

var client = &http.Client{Timeout: 10 * time.Second}

// Provider is safe for concurrent use. It is first reached at a sign-in, so that its outage cannot stop a server's start.
type Provider struct {
	// Name is what people call it.
	Name                   string
	Issuer, RedirectURL    string
	ClientID, ClientSecret string

	discovered atomic.Pointer[oidc.Provider]
}

// Attempt ties the provider's answer to the browser that asked.
type Attempt struct{ State, Nonce, Verifier string }

// Begin returns the address of the provider's sign-in page.
func (p *Provider) Begin(ctx context.Context) (string, Attempt, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return "", Attempt{}, err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return p.oauth(provider).AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), attempt, nil
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := p.discovered.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), p.Issuer)
	if err != nil {
		return nil, fmt.Errorf("discover %s: %w", p.Issuer, err)
	}
	p.discovered.Store(provider)
	return provider, nil
}

func (p *Provider) oauth(provider *oidc.Provider) *oauth2.Config {
	return &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: p.RedirectURL,
		Endpoint: provider.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "email"},
	}
}
