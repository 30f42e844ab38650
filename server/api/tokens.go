package api

import (
	"context"

	"tailrace/internal/report"
	"tailrace/server/control"
)

type (
	createTokenInput struct{ Body report.TokenRequest }
	revokeTokenInput struct {
		ID string `path:"id"`
	}
)

func (a *api) registerTokens() {
	route(a, "GET /tokens", "list-tokens", "List the organization's API tokens", listing(a.control.Tokens))
	route(a, "POST /tokens", "create-token", "Create an API token; only this answer has its secret", a.createToken)
	route(a, "DELETE /tokens/{id}", "revoke-token", "Revoke an API token", a.revokeToken)
}

func (a *api) createToken(ctx context.Context, actor control.Actor, in *createTokenInput) (report.Token, error) {
	return a.control.CreateToken(ctx, actor, in.Body)
}

func (a *api) revokeToken(ctx context.Context, actor control.Actor, in *revokeTokenInput) (nothing, error) {
	return nothing{}, a.control.RevokeToken(ctx, actor, in.ID)
}
