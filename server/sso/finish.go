package sso

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/url"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// These errors are fit to show to the person. Any other describes the provider, and is for the log.
var (
	ErrStale      = errors.New("this sign-in took too long, or was started in another browser or tab")
	ErrDenied     = errors.New("the provider did not sign you in")
	ErrUnverified = errors.New("the provider has no verified email address for you")
)

// Identity is a person whose address the provider has verified.
type Identity struct{ Issuer, Subject, Email string }

type claims struct {
	Email string `json:"email"`
	// Verified is the text "true" at some providers.
	Verified any `json:"email_verified"`
}

// Finish checks the query that the browser came back with.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, answer url.Values) (Identity, error) {
	if !same(attempt.State, answer.Get("state")) {
		return Identity{}, ErrStale
	}
	if answer.Has("error") {
		return Identity{}, fmt.Errorf("%w (%.60s)", ErrDenied, answer.Get("error"))
	}
	provider, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, client)
	tokens, err := p.oauth(provider).Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return Identity{}, fmt.Errorf("exchange the code: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, signed)
	if err != nil {
		return Identity{}, fmt.Errorf("verify the ID token: %w", err)
	}
	if !same(attempt.Nonce, token.Nonce) || token.Subject == "" {
		return Identity{}, errors.New("the ID token has another sign-in's nonce, or no subject")
	}
	email, err := verifiedEmail(ctx, provider, tokens, token)
	return Identity{Issuer: p.Issuer, Subject: token.Subject, Email: email}, err
}

// verifiedEmail asks the UserInfo endpoint for what the ID token leaves out, as the standard lets it.
func verifiedEmail(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, token *oidc.IDToken) (string, error) {
	var said claims
	if err := token.Claims(&said); err != nil {
		return "", fmt.Errorf("read the ID token: %w", err)
	}
	if said.Verified == nil && provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err != nil {
			return "", fmt.Errorf("ask for the email address: %w", err)
		}
		said = claims{Email: info.Email, Verified: info.EmailVerified && info.Subject == token.Subject}
	}
	if said.Verified != true && said.Verified != "true" {
		return "", ErrUnverified
	}
	return said.Email, nil
}

func same(expected, got string) bool {
	return expected != "" && subtle.ConstantTimeCompare([]byte(expected), []byte(got)) == 1
}
