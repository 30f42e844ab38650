package cli

import (
	"context"
	"net/http"
	"time"

	"tailrace/internal/report"
)

type tokenCommand struct {
	Create tokenCreateCommand `cmd:"" help:"Create a token and print it, this once."`
	List   tokenListCommand   `cmd:"" help:"List tokens."`
	Revoke tokenRevokeCommand `cmd:"" help:"Revoke a token."`
}

type tokenCreateCommand struct {
	Name          string `arg:"" help:"What the token is for."`
	Role          string `enum:",admin,editor,viewer" default:"" placeholder:"ROLE" help:"admin, editor or viewer. Your own role if omitted."`
	ExpiresInDays int    `placeholder:"DAYS" help:"Never, if omitted."`
	formatFlag
	client
}

// Run prints the secret alone, so that a script can capture it.
func (c tokenCreateCommand) Run(ctx context.Context, out *printer) error {
	var token report.Token
	request := report.TokenRequest{Name: c.Name, Role: c.Role, ExpiresInDays: c.ExpiresInDays}
	if err := c.post(ctx, "/tokens", request, &token); err != nil {
		return err
	}
	return c.show(out, token, func() { out.line("%s", token.Secret) })
}

type tokenListCommand struct {
	formatFlag
	client
}

func (c tokenListCommand) Run(ctx context.Context, out *printer) error {
	var tokens []report.Token
	if err := c.get(ctx, "/tokens", &tokens); err != nil {
		return err
	}
	rows := [][]string{{"ID", "NAME", "OWNER", "ROLE", "CREATED", "EXPIRES", "LAST USED"}}
	for _, t := range tokens {
		rows = append(rows, []string{t.ID, t.Name, t.Owner, t.Role, showDate(&t.CreatedAt), showDate(t.ExpiresAt), showDate(t.LastUsedAt)})
	}
	return c.show(out, tokens, func() { out.table(rows) })
}

func showDate(moment *time.Time) string {
	if moment == nil {
		return "never"
	}
	return moment.Local().Format(time.DateOnly)
}

type tokenRevokeCommand struct {
	ID string `arg:"" help:"The token's ID, from token list."`
	client
}

func (c tokenRevokeCommand) Run(ctx context.Context, out *printer) error {
	if err := c.call(ctx, http.MethodDelete, pathTo("tokens", c.ID), nil, nil); err != nil {
		return err
	}
	out.line("token %s revoked", c.ID)
	return nil
}
