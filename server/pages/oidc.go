package pages

import (
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/server/sso"
	"tailrace/web"
)

const (
	attemptCookie   = "tailrace_oidc"
	attemptLifetime = 10 * time.Minute
)

// beginOIDC follows a link, since the content security policy keeps a form from leading to another site.
func (p pages) beginOIDC(c echo.Context) error {
	invitation := c.QueryParam("invitation")
	if site := c.Request().Header.Get("Sec-Fetch-Site"); invitation != "" && site != "" && site != "same-origin" {
		// Another site must not make someone join an organization unawares.
		return c.Redirect(http.StatusSeeOther, control.InvitationPrefix+url.PathEscape(invitation))
	}
	location, attempt, err := p.control.BeginOIDC(c.Request().Context())
	if err != nil {
		return p.refuseSignIn(c, web.Credentials{Next: c.QueryParam("next")}, err)
	}
	p.setCookie(c, attemptCookie, url.Values{
		"state": {attempt.State}, "nonce": {attempt.Nonce}, "verifier": {attempt.Verifier},
		"next": {c.QueryParam("next")}, "invitation": {invitation},
	}.Encode(), attemptLifetime)
	return c.Redirect(http.StatusSeeOther, location)
}

func (p pages) finishOIDC(c echo.Context) error {
	kept, _ := url.ParseQuery(p.cookie(c, attemptCookie)) // a damaged cookie has no state, and is refused for that
	attempt := sso.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	session, err := p.control.FinishOIDC(c.Request().Context(), attempt, c.QueryParams(), kept.Get("invitation"))
	p.setCookie(c, attemptCookie, "", 0)
	if err != nil {
		return p.refuseSignIn(c, web.Credentials{Next: kept.Get("next")}, err)
	}
	return p.enter(c, session, kept.Get("next"))
}
