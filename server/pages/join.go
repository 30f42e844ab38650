package pages

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/web"
)

func (p pages) invitationForm(c echo.Context) error { return p.showInvitation(c, nil) }

func (p pages) join(c echo.Context) error {
	session, err := p.acceptInvitation(c)
	if err != nil {
		return p.showInvitation(c, err)
	}
	return p.enter(c, session, "/")
}

func (p pages) acceptInvitation(c echo.Context) (session string, err error) {
	ctx := c.Request().Context()
	if c.Request().PostForm.Has("password") {
		return p.control.JoinWithPassword(ctx, c.Param("link"), c.FormValue("password"), c.RealIP())
	}
	actor, err := p.actor(c)
	if err != nil {
		return "", err
	}
	return p.control.Join(ctx, actor, c.Param("link"))
}

func (p pages) showInvitation(c echo.Context, failure error) error {
	ctx := c.Request().Context()
	invitation, err := p.control.Invitation(ctx, c.Param("link"))
	if err != nil {
		return err
	}
	form := web.Joining{Invitation: invitation, Secret: c.Param("link"), OIDC: p.control.OIDCName(), MinPassword: control.MinPasswordLength}
	if actor, err := p.actor(c); err == nil {
		form.SignedInAs = actor.Email
	}
	if failure == nil {
		return render(c, http.StatusOK, web.Join(form))
	}
	form.Problem = p.control.Explain(ctx, failure)
	return render(c, form.Problem.Status, web.Join(form))
}
