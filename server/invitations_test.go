package server

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/internal/report"
	"tailrace/store"
)

func TestInvitationCreatesOneMemberWithItsRole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin, stranger := s.bearer(adminToken), s.visitor(nil)
	link := s.invite(admin, " New@Example.com", store.Editor).Link
	assert.NotContains(t, admin.get("/api/v1/invitations").Body.String(), link)
	assert.Contains(t, stranger.submit(link, password("short")).Body.String(), "needs at least 8 characters")

	s.withCookieOf(stranger.submit(link, password("a long password")))
	s.signIn("new@example.com", "a long password")
	assert.Equal(t, "editor", decode[[]report.Member](t, admin.get("/api/v1/members"))[1].Role)
	assert.Equal(t, http.StatusGone, stranger.submit(link, password("a long password")).Code)

	for email, status := range map[string]int{"new@example.com": http.StatusConflict, "no address": http.StatusUnprocessableEntity} {
		refused := s.signIn(adminEmail, adminPassword).submit("/settings/members", url.Values{"email": {email}, "role": {"admin"}})
		assert.Equal(t, status, refused.Code)
		assert.Contains(t, refused.Body.String(), `value="`+email+`"`, "what was typed is kept")
	}
}

func TestInvitationEnds(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin, sender := s.bearer(adminToken), s.addMember("sender@example.com", store.Admin)
	asSender := s.as(sender)
	for _, end := range []func(report.Invitation){
		func(i report.Invitation) { admin.call(http.MethodDelete, "/api/v1/invitations/"+i.ID, "") },
		func(i report.Invitation) { s.invite(admin, i.Email, store.Viewer) },
		func(report.Invitation) { s.db.Exec(`UPDATE invitations SET expires_at = now()`) },
		func(report.Invitation) {
			admin.call(http.MethodPut, "/api/v1/members/"+sender.UserID, `{"role": "editor"}`)
			admin.call(http.MethodPut, "/api/v1/members/"+sender.UserID, `{"role": "admin"}`)
		},
		func(report.Invitation) { admin.call(http.MethodDelete, "/api/v1/members/"+sender.UserID, "") },
	} {
		invitation := s.invite(asSender, "new@example.com", store.Admin)
		assert.Equal(t, http.StatusOK, s.visitor(nil).get(invitation.Link).Code)
		end(invitation)
		assert.Equal(t, http.StatusGone, s.visitor(nil).submit(invitation.Link, password("a long password")).Code)
	}
}

func TestInvitationNeitherShowsNorOpensAnAccountElsewhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	inviter := s.as(s.otherAdmin())
	known, unknown := s.invite(inviter, adminEmail, store.Viewer), s.invite(inviter, "nobody@example.com", store.Viewer)
	assert.Equal(t, inviter.get(unknown.Link).Body.String(), strings.ReplaceAll(inviter.get(known.Link).Body.String(), adminEmail, unknown.Email))

	assert.Equal(t, http.StatusForbidden, inviter.submit(known.Link, nil).Code)
	for range 10 {
		assert.Equal(t, http.StatusUnauthorized, inviter.submit(known.Link, password("the inviter's choice")).Code)
	}
	assert.Equal(t, http.StatusTooManyRequests, inviter.submit(known.Link, password("the inviter's choice")).Code)
	assert.Len(t, decode[[]report.Member](t, inviter.get("/api/v1/members")), 1)
	assert.Contains(t, s.bearer(adminToken).get("/api/v1/instance/audit").Body.String(), "wrong password")

	owner := s.withCookieOf(s.as(s.admin).submit(known.Link, nil))
	assert.Contains(t, owner.get("/settings/members").Body.String(), "admin@other.example")
	assert.NotContains(t, inviter.get("/api/v1/members").Body.String()+inviter.get("/api/v1/audit").Body.String(), "default")
}

func TestInvitationTakesAnExistingAccountsOwnPassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	link := s.invite(s.as(s.otherAdmin()), adminEmail, store.Viewer).Link
	assert.Contains(t, s.withCookieOf(s.visitor(nil).submit(link, password(adminPassword))).get("/settings/members").Body.String(), "In <strong>other")
}
