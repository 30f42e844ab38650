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

// asMember sends anyone who is not signed in to the sign-in form.
func (p pages) asMember(handle memberHandler) echo.HandlerFunc {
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
	return p.control.AuthenticateSession(c.Request().Context(), sessionOf(c))
}

func sessionOf(c echo.Context) string {
	cookie, err := c.Cookie(sessionCookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setSession removes the cookie if the session is empty.
func setSession(c echo.Context, session string) {
	cookie := &http.Cookie{
		Name: sessionCookie, Value: session, Path: "/", MaxAge: int(control.SessionLifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.Scheme() == "https",
	}
	if session == "" {
		cookie.MaxAge = -1
	}
	c.SetCookie(cookie)
}

func enter(c echo.Context, session, next string) error {
	setSession(c, session)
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
