package pages

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/server/control"
)

const (
	sessionCookie = "tailrace_session"
	signInPath    = "/sign-in"
)

type memberHandler func(echo.Context, control.Actor) error

// asMember is for whatever belongs to an organization.
func (p pages) asMember(handle memberHandler) echo.HandlerFunc {
	return p.asPerson(inShownOrganization(handle))
}

// asPerson sends anyone who is not signed in to the sign-in form.
func (p pages) asPerson(handle memberHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		actor, err := p.actor(c)
		if _, signedOut := errors.AsType[*report.Problem](err); signedOut && !isLiveUpdate(c) {
			return c.Redirect(http.StatusSeeOther, signInPathFrom(c.Request()))
		}
		if err != nil {
			return err
		}
		return handle(c, actor)
	}
}

func (p pages) actor(c echo.Context) (control.Actor, error) {
	return p.control.AuthenticateSession(c.Request().Context(), p.sessionOf(c))
}

func (p pages) sessionOf(c echo.Context) string { return p.cookie(c, sessionCookie) }

// enter ends the session that the new one replaces.
func (p pages) enter(c echo.Context, session, next string) error {
	if err := p.control.SignOut(c.Request().Context(), p.sessionOf(c)); err != nil {
		return err
	}
	p.setCookie(c, sessionCookie, session, control.SessionLifetime)
	return c.Redirect(http.StatusSeeOther, localPath(next))
}

func signInPathFrom(request *http.Request) string {
	if request.Method != http.MethodGet || request.URL.Path == "/" {
		return signInPath
	}
	return signInPath + "?" + url.Values{"next": {request.URL.RequestURI()}}.Encode()
}

// localPath keeps a link to the sign-in form from leading on to another site.
func localPath(next string) string {
	if _, err := url.ParseRequestURI(next); err != nil || !strings.HasPrefix(next, "/") ||
		strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}
