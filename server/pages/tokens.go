package pages

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/server/control"
	"tailrace/store"
	"tailrace/web"
)

func (p pages) tokens(c echo.Context, actor control.Actor) error {
	return p.showTokens(c, actor, nil, nil)
}

// createToken answers with the page itself, since a redirect would have to carry the secret.
func (p pages) createToken(c echo.Context, actor control.Actor) error {
	days, err := strconv.Atoi(cmp.Or(c.FormValue("days"), "0"))
	if err != nil {
		return p.showTokens(c, actor, nil, control.Problem(http.StatusUnprocessableEntity, "the expiry must be a number of days"))
	}
	request := report.TokenRequest{Name: c.FormValue("name"), Role: c.FormValue("role"), ExpiresInDays: days}
	created, err := p.control.CreateToken(c.Request().Context(), actor, request)
	if err != nil {
		return p.showTokens(c, actor, nil, err)
	}
	return p.showTokens(c, actor, &created, nil)
}

func (p pages) revokeToken(c echo.Context, actor control.Actor) error {
	if err := p.control.RevokeToken(c.Request().Context(), actor, c.Param("id")); err != nil {
		return p.showTokens(c, actor, nil, err)
	}
	return c.Redirect(http.StatusSeeOther, "/tokens")
}

func (p pages) showTokens(c echo.Context, actor control.Actor, created *report.Token, failure error) error {
	tokens, err := p.control.Tokens(c.Request().Context(), actor)
	if err != nil {
		return err
	}
	list := web.TokenList{Tokens: tokens, Created: created}
	for _, role := range store.Roles {
		if actor.Role.Covers(role) {
			list.Roles = append(list.Roles, string(role))
		}
	}
	frame, status := p.frame(c, actor, failure)
	return render(c, status, web.TokensPage(frame, list))
}
