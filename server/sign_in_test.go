package server

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func credentials(password string) url.Values {
	return url.Values{"email": {" Admin@Example.com"}, "password": {password}}
}

// withCookieOf is the browser that got the response.
func (s site) withCookieOf(response *httptest.ResponseRecorder) visitor {
	require.Equal(s.t, http.StatusSeeOther, response.Code, response.Body.String())
	set := response.Header().Values("Set-Cookie")
	require.NotEmpty(s.t, set)
	cookie, err := http.ParseSetCookie(set[len(set)-1])
	require.NoError(s.t, err)
	return s.visitor(map[string]string{"Cookie": cookie.Name + "=" + cookie.Value})
}

func TestSetupLinkCreatesOneAdministrator(t *testing.T) {
	s := newEmptySite(t)
	stranger := s.visitor(nil)
	link, err := s.Control().SetupPath(t.Context())
	require.NoError(t, err)
	assert.Contains(t, stranger.get("/sign-in").Body.String(), "one-time link")
	assert.Equal(t, http.StatusGone, stranger.submit("/setup/guess", credentials(adminPassword)).Code)
	assert.Contains(t, stranger.submit(link, credentials("short")).Body.String(), "needs at least 8 characters")

	admin := s.withCookieOf(stranger.submit(link, credentials(adminPassword)))
	assert.Contains(t, admin.get("/").Body.String(), "Start your first job")
	assert.Contains(t, s.db.Value(`SELECT password_hash FROM users`), "$argon2id$")

	assert.Equal(t, http.StatusGone, stranger.submit(link, credentials(adminPassword)).Code)
	link, err = s.Control().SetupPath(t.Context())
	require.NoError(t, err)
	assert.Empty(t, link)
}

func TestBootstrapChangesNothingTheSecondTime(t *testing.T) {
	s := newSite(t)
	require.NoError(t, s.Control().Bootstrap(t.Context(), "second@example.com", "another password", "another-token"))
	assert.Equal(t, []string{adminEmail}, s.db.Rows(`SELECT email FROM users`))
	assert.Equal(t, http.StatusUnauthorized, s.bearer("another-token").get("/api/v1/jobs").Code)
}

func TestSessionLastsUntilSignOut(t *testing.T) {
	s := newSite(t)
	signedIn := s.visitor(map[string]string{"X-Forwarded-Proto": "https"}).submit("/sign-in", credentials(adminPassword))
	assert.Contains(t, signedIn.Header().Get("Set-Cookie"), "HttpOnly; Secure; SameSite=Lax")
	browser := s.withCookieOf(signedIn)
	assert.Equal(t, http.StatusOK, browser.get("/").Code)
	assert.Equal(t, http.StatusUnauthorized, browser.get("/api/v1/jobs").Code, "the API takes no cookie")

	browser.submit("/sign-out", nil)
	assert.Equal(t, http.StatusSeeOther, browser.get("/").Code)
	browser.headers["HX-Request"] = "true"
	assert.Equal(t, "true", browser.get("/").Header().Get("HX-Refresh"))
}

func TestSignInLeadsOnlyToThisSite(t *testing.T) {
	stranger := newSite(t).visitor(nil)
	for next, want := range map[string]string{
		"/jobs/j?table=a": "/jobs/j?table=a", "": "/", "https://other.example": "/",
		"//other.example": "/", `/\other.example`: "/", "/\t/other.example": "/",
	} {
		form := credentials(adminPassword)
		form.Set("next", next)
		assert.Equal(t, want, stranger.submit("/sign-in", form).Header().Get("Location"), next)
	}
}

func TestGuessingIsThrottled(t *testing.T) {
	stranger := newSite(t).visitor(nil)
	for range 10 {
		require.Equal(t, http.StatusUnauthorized, stranger.submit("/sign-in", credentials("wrong")).Code)
	}
	assert.Equal(t, http.StatusTooManyRequests, stranger.submit("/sign-in", credentials(adminPassword)).Code)
}

func TestSignInLinkWorksOnce(t *testing.T) {
	s := newSite(t)
	link, err := s.Control().SignInPath(t.Context(), adminEmail)
	require.NoError(t, err)

	browser := s.withCookieOf(s.visitor(nil).get(link))
	assert.Equal(t, http.StatusOK, browser.get("/").Code)
	assert.Equal(t, "/", browser.get(link).Header().Get("Location"))
	assert.Equal(t, http.StatusGone, s.visitor(nil).get(link).Code)
}
