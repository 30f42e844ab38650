package server

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/store"
)

func TestAuditLogSaysWhoChangedWhatAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.bearer(adminToken)
	token := decode[report.Token](t, admin.call(http.MethodPost, "/api/v1/tokens", `{"name": "ci"}`))
	invitation := s.invite(s.bearer(token.Secret), "new@example.com", store.Viewer)
	viewer := s.withCookieOf(s.visitor(nil).submit(invitation.Link, password(newPassword)))
	viewer.submit("/tokens/"+token.ID+"/revoke", nil)
	admin.call(http.MethodDelete, "/api/v1/tokens/"+token.ID, "")
	reset, err := s.Control().ResetLink(t.Context(), invitation.Email)
	require.NoError(t, err)

	var said []string
	for _, event := range decode[report.AuditPage](t, admin.get("/api/v1/audit")).Events {
		said = append(said, fmt.Sprintf("%s [%s] %s %s", event.Actor, event.Token, event.Action, event.Subject))
	}
	assert.Equal(t, []string{
		"admin@example.com [bootstrap] revoked token ci of admin@example.com",
		"new@example.com [] joined as viewer",
		"admin@example.com [ci] invited new@example.com as viewer",
		"admin@example.com [bootstrap] created token ci as admin",
	}, said)
	assert.Equal(t, "operator", decode[report.AuditPage](t, admin.get("/api/v1/instance/audit?search=RESET")).Events[0].Actor)
	assert.NotRegexp(t, strings.Join([]string{token.Secret, path.Base(invitation.Link), path.Base(reset), newPassword}, "|"),
		s.db.Value(`SELECT string_agg(e::text, '') FROM audit_events e`))
}

func TestAuditLogIsBoundedAndPaged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.bearer(adminToken)
	s.db.Exec(`INSERT INTO audit_events (log, actor, token, action, subject)
		SELECT $1, 'a', '', 'counted', n FROM generate_series(1, $2::int) n`, s.admin.OrgID, store.AuditEventsKept)
	s.invite(admin, "new@example.com", store.Viewer)
	assert.Equal(t, fmt.Sprint(store.AuditEventsKept), s.db.Value(`SELECT count(*) FROM audit_events WHERE log = $1`, s.admin.OrgID))
	assert.Empty(t, s.db.Rows(`SELECT id FROM audit_events WHERE subject = '1'`))
	assert.NotEmpty(t, s.db.Rows(`SELECT id FROM audit_events WHERE log = 'instance'`))

	first := decode[report.AuditPage](t, admin.get("/api/v1/audit"))
	second := decode[report.AuditPage](t, admin.get(fmt.Sprint("/api/v1/audit?before=", first.Older)))
	assert.Equal(t, first.Events[49].ID-1, second.Events[0].ID)
	assert.Equal(t, http.StatusOK, admin.get("/api/v1/audit?search=%00%ff").Code)
}

func TestNamesInSettingsStayText(t *testing.T) {
	t.Parallel()
	const markup = "\"><img src=x></form>\u202e"
	s := newSite(t)
	browser := s.as(s.admin)
	s.addMember(markup, store.Viewer)
	browser.submit("/tokens", url.Values{"name": {markup}})
	for _, page := range []string{"/settings/members", "/settings/audit", "/admin/people", "/admin/audit?search=" + url.QueryEscape(markup)} {
		body := browser.get(page).Body.String()
		assert.Contains(t, body, "<bdi>&#34;&gt;&lt;img src=x&gt;&lt;/form&gt;\u202e", page)
		assert.NotContains(t, body, "<img src=x>", page)
	}
}

func BenchmarkSettingsPages(b *testing.B) {
	s := newSite(b)
	s.db.Exec(`WITH u AS (INSERT INTO users (email, password_hash) SELECT n || '@example.com', '' FROM generate_series(1, 500) n RETURNING id)
		INSERT INTO memberships (org_id, user_id, role) SELECT $1, id, 'viewer' FROM u`, s.admin.OrgID)
	s.db.Exec(`INSERT INTO audit_events (log, actor, token, action, subject)
		SELECT $1, 'admin@example.com', '', 'updated job', 'job-' || n FROM generate_series(1, $2::int) n`, s.admin.OrgID, store.AuditEventsKept)
	s.db.Exec(`ANALYZE`)
	browser := s.as(s.admin)
	for _, page := range []string{"/settings/members", "/settings/audit", "/settings/audit?search=absent", "/admin/people", "/admin/organizations", "/tokens"} {
		b.Run(page[1:], func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, http.StatusOK, browser.get(page).Code)
			}
		})
	}
}
