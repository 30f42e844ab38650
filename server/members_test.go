package server

import (
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/internal/report"
	"tailrace/store"
)

func TestTheLastAdminStays(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	only := s.otherAdmin()
	assert.Equal(t, http.StatusConflict, s.as(only).call(http.MethodDelete, "/api/v1/members/"+only.UserID, "").Code)

	second := s.addMember("second@example.com", store.Admin)
	assert.Contains(t, s.as(second).call(http.MethodDelete, "/api/v1/members/"+s.admin.UserID, "").Body.String(), "could not sign in")
	for range 10 {
		s.db.Exec(`UPDATE memberships SET role = 'admin'`)
		var both sync.WaitGroup
		for _, id := range []string{s.admin.UserID, second.UserID} {
			both.Go(func() { s.bearer("secret-of-"+id).call(http.MethodPut, "/api/v1/members/"+id, `{"role": "viewer"}`) })
			both.Go(func() { s.bearer(adminToken).call(http.MethodPut, "/api/v1/members/"+id, `{"role": "viewer"}`) })
		}
		both.Wait()
		assert.Equal(t, "1", s.db.Value(`SELECT count(*) FROM memberships WHERE role = 'admin' AND org_id = $1`, s.admin.OrgID))
	}
}

func TestSessionsAndTokensFollowTheirOwnersRole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	member := s.addMember("member@example.com", store.Admin)
	admin, them, path := s.bearer(adminToken), s.as(member), "/api/v1/members/"+member.UserID

	assert.Equal(t, http.StatusSeeOther, s.as(s.admin).submit("/settings/members/"+member.UserID+"/role", url.Values{"role": {"editor"}}).Code)
	assert.Equal(t, http.StatusForbidden, them.get("/api/v1/audit").Code)
	assert.Equal(t, http.StatusForbidden, them.submit("/settings/members/"+member.UserID+"/role", url.Values{"role": {"admin"}}).Code)
	assert.Equal(t, http.StatusForbidden, them.call(http.MethodDelete, path, "").Code, "a limited token cannot make its owner leave")
	assert.Equal(t, "editor", decode[[]report.Token](t, admin.get("/api/v1/tokens"))[1].Role)

	assert.Equal(t, http.StatusSeeOther, them.submit("/settings/members/"+member.UserID+"/remove", nil).Code)
	assert.Equal(t, http.StatusUnauthorized, them.get("/api/v1/jobs").Code)
	assert.Equal(t, http.StatusSeeOther, them.get("/").Code)
}

func TestTabOfAnEarlierOrganizationChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.as(s.admin)
	browser.call(http.MethodPost, "/api/v1/organizations", `{"name": "second"}`)
	assert.Contains(t, browser.get("/tokens").Body.String(), `name="_organization" value="default"`)
	assert.Contains(t, s.signIn(adminEmail, adminPassword).get("/tokens").Body.String(), `name="_organization" value="default"`)
	browser.submit("/settings/switch", url.Values{"organization": {"second"}})
	assert.Contains(t, s.signIn(adminEmail, adminPassword).get("/tokens").Body.String(), `name="_organization" value="second"`)

	refused := browser.submit("/tokens", url.Values{"name": {"misplaced"}, "_organization": {"default"}})
	assert.Contains(t, browser.get(refused.Header().Get("Location")).Body.String(), "Go back to default")
	assert.Equal(t, http.StatusConflict, browser.submit("/tokens", url.Values{"name": {"misplaced"}}).Code)
	assert.Empty(t, s.db.Rows(`SELECT id FROM api_tokens WHERE name = 'misplaced'`))
	assert.Equal(t, http.StatusOK, browser.submit("/tokens", url.Values{"name": {"placed"}, "_organization": {"second"}}).Code)
	assert.NotContains(t, browser.get("/api/v1/tokens").Body.String(), "placed", "a token does not switch")
}

func TestLeavingOneOrganizationKeepsTheSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.as(s.admin)
	browser.call(http.MethodPost, "/api/v1/organizations", `{"name": "second"}`)
	s.as(s.addMember("heir@example.com", store.Admin)).call(http.MethodDelete, "/api/v1/members/"+s.admin.UserID, "")
	assert.Contains(t, browser.get("/settings/members").Body.String(), "In <strong>second")
}

func TestCreatingAnOrganization(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.bearer(adminToken)
	for body, status := range map[string]int{
		`{"name": "default"}`: 409, `{"name": "../up"}`: 422, `{"name": ""}`: 422, `{"name": "fine", "admin_email": "no"}`: 422,
	} {
		assert.Equal(t, status, admin.call(http.MethodPost, "/api/v1/organizations", body).Code, body)
	}
	limited := decode[report.Token](t, admin.call(http.MethodPost, "/api/v1/tokens", `{"name": "ci", "role": "editor"}`))
	assert.Equal(t, http.StatusForbidden, s.bearer(limited.Secret).call(http.MethodPost, "/api/v1/organizations", `{"name": "fine"}`).Code)

	created := decode[report.NewOrganization](t, admin.call(http.MethodPost, "/api/v1/organizations", `{"name": "fine", "admin_email": "lead@example.com"}`))
	lead := s.withCookieOf(s.visitor(nil).submit(created.Invitation.Link, password("a long password")))
	assert.Contains(t, lead.get("/settings/audit").Body.String(), "created organization")
	assert.Equal(t, http.StatusForbidden, lead.get("/admin/organizations").Code)
}
