package pages

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/web"
)

const accountPath = "/settings/account"

func (p pages) account(c echo.Context, actor control.Actor) error {
	return p.showAccount(c, actor, nil)
}

func (p pages) changePassword(c echo.Context, actor control.Actor) error {
	err := p.control.ChangePassword(c.Request().Context(), actor, control.PasswordChange{
		Current: c.FormValue("current"), New: c.FormValue("password"), Session: p.sessionOf(c), Address: c.RealIP(),
	})
	if err != nil {
		return p.showAccount(c, actor, err)
	}
	return c.Redirect(http.StatusSeeOther, accountPath+"?changed")
}

func (p pages) showAccount(c echo.Context, actor control.Actor, failure error) error {
	hasPassword, err := p.control.HasPassword(c.Request().Context(), actor)
	if err != nil {
		return err
	}
	frame, status := p.frame(c, actor, failure)
	return render(c, status, web.AccountPage(frame, web.Account{
		HasPassword: hasPassword, Changed: c.QueryParams().Has("changed"), MinPassword: control.MinPasswordLength,
	}))
}

func (p pages) resetForm(c echo.Context) error {
	return p.showReset(c, http.StatusOK, web.Credentials{})
}

func (p pages) reset(c echo.Context) error {
	ctx := c.Request().Context()
	session, err := p.control.ResetPassword(ctx, c.Param("link"), c.FormValue("password"), c.FormValue("keep_tokens") != "")
	if err == nil {
		return p.enter(c, session, "/")
	}
	problem := p.control.Explain(ctx, err)
	if problem.Status != http.StatusUnprocessableEntity {
		return problem
	}
	return p.showReset(c, problem.Status, web.Credentials{Problem: problem})
}

func (p pages) showReset(c echo.Context, status int, form web.Credentials) (err error) {
	if form.Email, err = p.control.CheckResetLink(c.Request().Context(), c.Param("link")); err != nil {
		return err
	}
	return render(c, status, web.Reset(form, control.MinPasswordLength))
}
