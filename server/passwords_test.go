package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/server/control"
)

const newPassword = "a different password"

// with is the same store behind a server that is reached in another way.
func (s site) with(access control.Access) site {
	s.Server = New(Config{Store: s.store, DataDir: s.t.TempDir(), Access: access})
	return s
}

func TestPasswordChangeEndsOtherSessionsAndLinks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	here, elsewhere := s.signIn(adminEmail, adminPassword), s.signIn(adminEmail, adminPassword)
	link, err := s.Control().ResetLink(t.Context(), adminEmail)
	require.NoError(t, err)
	assert.Contains(t, here.submit("/settings/account", url.Values{"current": {"wrong"}, "password": {newPassword}}).Body.String(), "not your current password")
	assert.Equal(t, http.StatusOK, elsewhere.get("/").Code)

	here.submit("/settings/account", url.Values{"current": {adminPassword}, "password": {newPassword}})
	assert.Equal(t, http.StatusOK, here.get("/").Code)
	assert.Equal(t, http.StatusSeeOther, elsewhere.get("/").Code)
	assert.Equal(t, http.StatusGone, s.visitor(nil).get(link).Code)
	assert.Equal(t, http.StatusUnauthorized, s.visitor(nil).submit("/sign-in", credentials(adminPassword)).Code)
	s.signIn(adminEmail, newPassword)
}

func TestResetLinkSetsThePasswordOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	forgetful := s.otherAdmin()
	admin, earlier, stranger := s.as(s.admin), s.as(forgetful), s.visitor(nil)
	issue := func() string {
		return regexp.MustCompile(`/sign-in/reset/\w+`).FindString(admin.submit("/admin/people", url.Values{"email": {forgetful.Email}}).Body.String())
	}
	replaced, link := issue(), issue()
	assert.Equal(t, http.StatusGone, stranger.get(replaced).Code)
	assert.Equal(t, http.StatusUnprocessableEntity, stranger.submit(link, password("short")).Code)

	assert.Equal(t, http.StatusOK, s.withCookieOf(stranger.submit(link, password(newPassword))).get("/").Code)
	assert.Equal(t, http.StatusSeeOther, earlier.get("/").Code)
	assert.Equal(t, http.StatusGone, stranger.submit(link, password(newPassword)).Code)
	s.signIn(forgetful.Email, newPassword)
	assert.Equal(t, http.StatusUnauthorized, earlier.get("/api/v1/jobs").Code)
	assert.Equal(t, []string{"own"}, s.db.Rows(`SELECT subject FROM audit_events WHERE log = $1`, forgetful.OrgID))

	later := s.as(forgetful)
	assert.Equal(t, http.StatusSeeOther, stranger.submit(issue(), url.Values{"password": {newPassword}, "keep_tokens": {"on"}}).Code)
	assert.Equal(t, http.StatusOK, later.get("/api/v1/jobs").Code)
}

func TestThrottleCountsEachClientBehindAProxy(t *testing.T) {
	t.Parallel()
	s := newSite(t).with(control.Access{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}})
	signInFrom := func(forwarded string, form url.Values) int {
		return s.visitor(map[string]string{"X-Forwarded-For": forwarded + ", 10.1.2.3"}).submit("/sign-in", form).Code
	}
	for i := range 50 {
		// The client, on a private network, claims a new address each time.
		signInFrom(fmt.Sprintf("203.0.113.%d, fd00::%d", i, i+1), url.Values{"email": {"guessed@example.com"}})
	}
	assert.Equal(t, http.StatusTooManyRequests, signInFrom("fd00::99", credentials(adminPassword)))
	assert.Equal(t, http.StatusSeeOther, signInFrom("192.168.0.2", credentials(adminPassword)))
}

func TestPublicURLNamesLinksAndSecuresCookies(t *testing.T) {
	t.Parallel()
	s := newSite(t).with(control.Access{PublicURL: "https://tailrace.example"})
	signedIn := s.visitor(nil).submit("/sign-in", credentials(adminPassword))
	assert.Regexp(t, `^__Host-tailrace_session=.*; Secure`, signedIn.Header().Get("Set-Cookie"))
	invited := s.withCookieOf(signedIn).submit("/settings/members", url.Values{"email": {"new@example.com"}, "role": {"viewer"}})
	assert.Contains(t, invited.Body.String(), "<pre>https://tailrace.example/invitations/")
}
