package pages

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/web"
)

func (p pages) signInForm(c echo.Context) error {
	needed, err := p.control.NeedsSetup(c.Request().Context())
	if err != nil {
		return err
	}
	if needed {
		return render(c, http.StatusOK, web.AwaitingSetup())
	}
	return render(c, http.StatusOK, web.SignIn(web.Credentials{Next: c.QueryParam("next"), OIDC: p.control.OIDCName()}))
}

func (p pages) signIn(c echo.Context) error {
	ctx := c.Request().Context()
	form := web.Credentials{Email: c.FormValue("email"), Next: c.FormValue("next")}
	session, err := p.control.SignIn(ctx, form.Email, c.FormValue("password"), c.RealIP())
	if err != nil {
		return p.refuseSignIn(c, form, err)
	}
	return p.enter(c, session, form.Next)
}

func (p pages) refuseSignIn(c echo.Context, form web.Credentials, failure error) error {
	form.Problem, form.OIDC = p.control.Explain(c.Request().Context(), failure), p.control.OIDCName()
	return render(c, form.Problem.Status, web.SignIn(form))
}

func (p pages) signInByLink(c echo.Context) error {
	session, err := p.control.SignInByLink(c.Request().Context(), c.Param("link"))
	if err == nil {
		return p.enter(c, session, "/")
	}
	if _, signedOut := p.actor(c); signedOut == nil {
		return c.Redirect(http.StatusSeeOther, "/") // a second click on the link that signed them in
	}
	return err
}

func (p pages) signOut(c echo.Context, _ control.Actor) error {
	if err := p.control.SignOut(c.Request().Context(), p.sessionOf(c)); err != nil {
		return err
	}
	p.setCookie(c, sessionCookie, "", 0)
	return c.Redirect(http.StatusSeeOther, signInPath)
}

func (p pages) setupForm(c echo.Context) error {
	if err := p.control.CheckSetupLink(c.Request().Context(), c.Param("link")); err != nil {
		return err
	}
	return render(c, http.StatusOK, web.Setup(web.Credentials{}, control.MinPasswordLength))
}

func (p pages) setUp(c echo.Context) error {
	ctx := c.Request().Context()
	form := web.Credentials{Email: c.FormValue("email")}
	session, err := p.control.SetUp(ctx, c.Param("link"), form.Email, c.FormValue("password"))
	if err == nil {
		return p.enter(c, session, "/")
	}
	if form.Problem = p.control.Explain(ctx, err); form.Problem.Status != http.StatusUnprocessableEntity {
		return form.Problem
	}
	return render(c, form.Problem.Status, web.Setup(form, control.MinPasswordLength))
}
