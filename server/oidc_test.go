package server

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/server/control"
	"tailrace/server/sso"
	"tailrace/store"
	"tailrace/test/testenv"
)

const publicURL = "http://tailrace.example"

func newOIDCSite(t *testing.T) (site, *testenv.OIDC) {
	provider := testenv.NewOIDC(t)
	return newSite(t).with(control.Access{PublicURL: publicURL, OIDC: &sso.Provider{
		Name: "Mock", Issuer: provider.URL, RedirectURL: publicURL + control.OIDCCallbackPath,
		ClientID: testenv.OIDCClientID, ClientSecret: testenv.OIDCClientSecret,
	}}), provider
}

// visitProvider returns the browser that began a sign-in, and where the provider sent it back to.
func (s site) visitProvider(query string) (browser visitor, callback string) {
	begun := s.visitor(nil).get("/sign-in/oidc?" + query)
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, begun.Header().Get("Location"), nil)
	require.NoError(s.t, err)
	answer, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(s.t, err)
	defer answer.Body.Close()
	return s.withCookieOf(begun), answer.Header.Get("Location")
}

func (s site) signInByOIDC(query string) *httptest.ResponseRecorder {
	browser, callback := s.visitProvider(query)
	return browser.get(callback)
}

func TestOIDCAdmitsMembersAndInvitedPeopleOnly(t *testing.T) {
	t.Parallel()
	s, provider := newOIDCSite(t)
	provider.SignsIn("Admin@Example.com", nil)
	signedIn := s.signInByOIDC("next=/tokens")
	assert.Equal(t, "/tokens", signedIn.Header().Get("Location"))
	assert.Contains(t, s.withCookieOf(signedIn).get("/").Body.String(), adminEmail)
	s.signIn(adminEmail, adminPassword)

	link := s.invite(s.bearer(adminToken), "new@example.com", store.Editor).Link
	invitation := "invitation=" + path.Base(link)
	provider.SignsIn("stranger@example.com", nil)
	assert.Equal(t, http.StatusForbidden, s.signInByOIDC("").Code)
	assert.Contains(t, s.signInByOIDC(invitation).Body.String(), "this invitation is for new@example.com")
	assert.Equal(t, []string{adminEmail}, s.db.Rows(`SELECT email FROM users`))

	lured := s.visitor(map[string]string{"Sec-Fetch-Site": "cross-site"}).get("/sign-in/oidc?" + invitation)
	assert.Equal(t, link, publicURL+lured.Header().Get("Location"))

	provider.SignsIn("new@example.com", nil)
	assert.Contains(t, s.withCookieOf(s.signInByOIDC(invitation)).get("/settings/account").Body.String(), "have no password")
	assert.Equal(t, http.StatusSeeOther, s.signInByOIDC("").Code)
	assert.Equal(t, http.StatusUnauthorized, s.visitor(nil).submit("/sign-in", url.Values{"email": {"new@example.com"}}).Code)
	s.db.Exec(`DELETE FROM memberships WHERE role = 'editor'`)
	assert.Equal(t, http.StatusForbidden, s.signInByOIDC("").Code)
}

func TestOIDCRefusesWhatItCannotTrust(t *testing.T) {
	t.Parallel()
	s, provider := newOIDCSite(t)
	for _, c := range []struct {
		claim  string
		value  any
		status int
	}{
		{"email_verified", false, 403}, {"email_verified", nil, 403}, {"email", "", 403},
		{"nonce", "another", 502}, {"aud", "another", 502}, {"iss", "another", 502}, {"exp", 1, 502}, {"sub", "", 502},
	} {
		provider.SignsIn(adminEmail, map[string]any{c.claim: c.value})
		assert.Equal(t, c.status, s.signInByOIDC("").Code, c)
	}

	for _, c := range []struct {
		userInfo map[string]any
		status   int
	}{{nil, 303}, {map[string]any{"email_verified": false}, 403}, {map[string]any{"sub": "another"}, 403}} {
		provider.SignsInThroughUserInfo(adminEmail, c.userInfo)
		assert.Equal(t, c.status, s.signInByOIDC("").Code, c)
	}
	s.db.Exec(`DELETE FROM sessions`)

	provider.SignsIn(adminEmail, nil)
	first, callback := s.visitProvider("")
	second, _ := s.visitProvider("")
	assert.Equal(t, http.StatusBadRequest, second.get(callback).Code, "another browser's state")
	assert.Equal(t, http.StatusBadRequest, s.visitor(nil).get(control.OIDCCallbackPath+"?state=&code=x").Code)
	assert.Contains(t, first.get(callback+"&error=access_denied").Body.String(), "did not sign you in")
	first.headers["Cookie"] = strings.Replace(first.headers["Cookie"], "verifier=", "verifier=x", 1)
	assert.Equal(t, http.StatusBadGateway, first.get(callback).Code, "the wrong PKCE verifier")
	assert.Empty(t, s.db.Rows(`SELECT hash FROM sessions`))

	assert.Equal(t, http.StatusSeeOther, s.signInByOIDC("").Code)
	provider.SignsIn(adminEmail, map[string]any{"sub": "the address's next owner"})
	assert.Contains(t, s.signInByOIDC("").Body.String(), "belongs to another user of Mock")
}

func TestOIDCEvictsAnAdminWhoUsedTheirOwnInvitation(t *testing.T) {
	t.Parallel()
	s, provider := newOIDCSite(t)
	const email, chosen = "colleague@example.com", "the other admin chose this"
	squatter := s.withCookieOf(s.visitor(nil).submit(s.invite(s.as(s.otherAdmin()), email, store.Viewer).Link, password(chosen)))
	squatter.submit("/tokens", url.Values{"name": {"planted"}, "role": {"viewer"}})
	const planted = `SELECT name FROM api_tokens WHERE name = 'planted'`
	require.NotEmpty(t, s.db.Rows(planted))

	provider.SignsIn(email, nil)
	owner := s.withCookieOf(s.signInByOIDC("invitation=" + path.Base(s.invite(s.bearer(adminToken), email, store.Admin).Link)))
	assert.Equal(t, http.StatusOK, owner.get("/settings/audit").Code)
	assert.Equal(t, http.StatusSeeOther, squatter.get("/").Code)
	assert.Empty(t, s.db.Rows(planted))
	assert.Equal(t, http.StatusUnauthorized, s.visitor(nil).submit("/sign-in", url.Values{"email": {email}, "password": {chosen}}).Code)
}

func TestPasswordsWorkWhileTheProviderIsDown(t *testing.T) {
	t.Parallel()
	s, provider := newOIDCSite(t)
	provider.Config.Handler = http.NotFoundHandler()
	assert.Contains(t, s.visitor(nil).get("/sign-in/oidc").Body.String(), "signing in with Mock failed")
	s.signIn(adminEmail, adminPassword)
}
