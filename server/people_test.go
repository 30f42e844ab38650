package server

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/store"
)

func init() {
	routeParameters[":id"] = `SELECT id FROM api_tokens WHERE name = 'bootstrap'`
	routeParameters[":member"] = `SELECT id FROM users WHERE instance_admin`
	routeParameters[":invitation"] = `SELECT id FROM invitations WHERE email = 'classified@example.com'`

	public, adminOnly := routeCase{public: true}, routeCase{viewer: http.StatusForbidden}
	instanceOnly := routeCase{viewer: http.StatusForbidden, stranger: http.StatusForbidden}
	joinWalk(map[string]routeCase{
		"GET /sign-in": public, "POST /sign-in": public, "GET /sign-in/:link": public,
		"GET /sign-in/oidc": public, "GET /sign-in/oidc/callback": public,
		"GET /setup/:link": public, "POST /setup/:link": public,
		"GET /sign-in/reset/:link": public, "POST /sign-in/reset/:link": public,
		"GET /invitations/:link": public, "POST /invitations/:link": public,

		"GET /settings/audit": adminOnly, "GET /api/v1/audit": adminOnly, "GET /api/v1/invitations": adminOnly, "GET /api/v1/tokens": adminOnly,
		"GET /admin/organizations": instanceOnly, "GET /admin/people": instanceOnly, "GET /admin/audit": instanceOnly,
		"GET /api/v1/organizations": instanceOnly, "GET /api/v1/instance/audit": instanceOnly,
		"POST /api/v1/organizations": {json: `{"name": "new"}`, stranger: http.StatusForbidden},
		"POST /admin/organizations":  {form: url.Values{"name": {"new"}}, stranger: http.StatusForbidden},
		"POST /admin/people":         {form: url.Values{"email": {adminEmail}}, stranger: http.StatusForbidden},

		"POST /api/v1/tokens":                 {json: `{"name": "new"}`},
		"POST /api/v1/invitations":            {json: `{"email": "new@example.com", "role": "admin"}`},
		"PUT /api/v1/members/:member":         {json: `{"role": "viewer"}`},
		"POST /settings/members":              {form: url.Values{"email": {"new@example.com"}, "role": {"admin"}}},
		"POST /settings/members/:member/role": {form: url.Values{"role": {"viewer"}}},
		"POST /tokens":                        {form: url.Values{"name": {"new"}, "role": {"editor"}}},
		"POST /tokens/:id/revoke":             {viewer: http.StatusNotFound},
		"POST /settings/account":              {viewer: http.StatusUnprocessableEntity},
		"POST /settings/switch":               {form: url.Values{"organization": {"default"}}, viewer: http.StatusSeeOther, stranger: http.StatusNotFound},
		"GET /settings/switch":                {viewer: http.StatusSeeOther},
		"POST /sign-out":                      {viewer: http.StatusSeeOther},
	})
}

// addMember adds a person with no password to the first organization.
func (s site) addMember(email string, role store.Role) store.Member {
	s.db.Exec(`WITH u AS (INSERT INTO users (email, password_hash) VALUES ($2, '') RETURNING id)
		INSERT INTO memberships (org_id, user_id, role) SELECT $1, id, $3 FROM u`, s.admin.OrgID, email, role)
	member, err := s.store.MemberByEmail(s.t.Context(), email)
	require.NoError(s.t, err)
	return member
}

// otherAdmin runs the organization "other", and has no rights on the instance.
func (s site) otherAdmin() store.Member {
	member, err := s.store.CreateOrganization(s.t.Context(), store.Founder{Organization: "other", Email: "admin@other.example"})
	require.NoError(s.t, err)
	return member
}

func (s site) invite(by visitor, email string, role store.Role) report.Invitation {
	return decode[report.Invitation](s.t, by.call(http.MethodPost, "/api/v1/invitations", fmt.Sprintf(`{"email": %q, "role": %q}`, email, role)))
}

func password(text string) url.Values { return url.Values{"password": {text}} }

func (s site) signIn(email, password string) visitor {
	return s.withCookieOf(s.visitor(nil).submit("/sign-in", url.Values{"email": {email}, "password": {password}}))
}
