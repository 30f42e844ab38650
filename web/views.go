package web

import "tailrace/internal/report"

// Frame is what every signed-in page shows around its content.
type Frame struct {
	Email, Organization string
	// ServerURL is the address at which the browser reached Tailrace.
	ServerURL string
	CanEdit   bool
	Standing
	// Problem says why the last action failed.
	Problem *report.Problem
}

// TokenList is the content of the API tokens page.
type TokenList struct {
	Tokens []report.Token
	// Roles are those that a new token may have.
	Roles []string
	// Created has just been made, and still has its secret.
	Created *report.Token
}

// Credentials is the state of the sign-in and set-up forms.
type Credentials struct {
	Email string
	// Next is the page to go to afterwards.
	Next string
	// OIDC names the provider, if there is one.
	OIDC    string
	Problem *report.Problem
}
