package pages

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

// serverURL is the address at which browsers reach Tailrace.
func (p pages) serverURL(c echo.Context) string {
	return cmp.Or(p.control.PublicURL(), c.Scheme()+"://"+c.Request().Host)
}

// cookieName has the prefix that keeps a sibling domain from planting the cookie, where HTTPS is certain.
func (p pages) cookieName(name string) string {
	if strings.HasPrefix(p.control.PublicURL(), "https:") {
		return "__Host-" + name
	}
	return name
}

func (p pages) cookie(c echo.Context, name string) string {
	cookie, err := c.Cookie(p.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie removes the cookie if the value is empty.
func (p pages) setCookie(c echo.Context, name, value string, lifetime time.Duration) {
	cookie := &http.Cookie{
		Name: p.cookieName(name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(p.serverURL(c), "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	c.SetCookie(cookie)
}
