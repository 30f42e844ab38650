package server

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/server/api"
	"tailrace/store"
)

// publicRoutes is the whole list of what needs no member. A new route is private unless it is added here.
var publicRoutes = []string{
	"GET /healthz", "GET /readyz", "GET /api/v1/openapi.json", "GET /static/*",
	"GET /sign-in", "POST /sign-in", "GET /sign-in/:link", "GET /setup/:link", "POST /setup/:link",
}

// bodies are valid, so that a refusal is about who asks.
var bodies = map[string]string{
	"POST /api/v1/apply":            `{"documents": [` + jobDocument + `], "prune": true}`,
	"PUT /api/v1/jobs/:name":        jobDocument,
	"PUT /api/v1/connections/:name": `{"kind": "Connection", "name": "private", "url": "${file:missing}"}`,
	"POST /api/v1/tokens":           `{"name": "new"}`,
}

const jobDocument = `{"kind": "Job", "name": "private",
	"source": {"type": "cdc", "connection": "private"}, "target": {"type": "sql", "connection": "private"}}`

// walk calls every route that is not public, aimed at the first organization's things, which must not change.
func walk(t *testing.T, who func(site) visitor, check func(route string, response *httptest.ResponseRecorder)) {
	s := newSite(t)
	s.seedJob("private", report.Status{State: report.Streaming, Tables: []report.TableStatus{{Name: "shop.classified"}}})
	fill := strings.NewReplacer(":name", "private", ":id", s.db.Value(`SELECT id FROM api_tokens`))
	visitor := who(s)
	const state = `SELECT j::text FROM jobs j UNION ALL SELECT c::text FROM connections c
		UNION ALL SELECT id::text FROM api_tokens WHERE name = 'bootstrap'`
	before := s.db.Rows(state)

	var routes []string
	for _, route := range s.echo.Routes() {
		routes = append(routes, route.Method+" "+route.Path)
	}
	require.Subset(t, routes, publicRoutes)
	routes = slices.DeleteFunc(routes, func(r string) bool { return slices.Contains(publicRoutes, r) || r == "POST /sign-out" })
	for _, route := range append(routes, "POST /sign-out") {
		method, path, _ := strings.Cut(route, " ")
		check(route, visitor.call(method, fill.Replace(path), bodies[route]))
	}
	assert.Equal(t, before, s.db.Rows(state))
}

func TestEveryRouteRefusesAnOutsider(t *testing.T) {
	for _, headers := range []map[string]string{nil, {"Authorization": "Bearer wrong", "Cookie": "tailrace_session=wrong"}} {
		walk(t, func(s site) visitor { return s.visitor(headers) }, func(route string, response *httptest.ResponseRecorder) {
			if _, path, _ := strings.Cut(route, " "); api.Owns(path) {
				assert.Equal(t, http.StatusUnauthorized, response.Code, route)
				return
			}
			assert.Equal(t, http.StatusSeeOther, response.Code, route)
			assert.True(t, strings.HasPrefix(response.Header().Get("Location"), "/sign-in"), route)
		})
	}
}

func TestEveryRouteHidesAnotherOrganization(t *testing.T) {
	otherAdmin := func(s site) visitor {
		member, err := s.store.CreateOrganization(t.Context(), store.Founder{Organization: "other", Email: "admin@other.example"})
		require.NoError(t, err)
		return s.as(member)
	}
	walk(t, otherAdmin, func(route string, response *httptest.ResponseRecorder) {
		body := response.Body.String()
		assert.NotRegexp(t, `classified|db\.example|bootstrap`, body, route)
		switch {
		case strings.HasPrefix(route, "PUT") || strings.HasSuffix(route, "/apply"):
			assert.Contains(t, body, `"ok":false`, route)
		case strings.Contains(route, ":"):
			assert.Equal(t, http.StatusNotFound, response.Code, route)
		default:
			assert.Less(t, response.Code, http.StatusInternalServerError, route)
			assert.NotContains(t, body, "private", route)
		}
	})
}

func TestEveryRouteKeepsAViewerFromChangingAnything(t *testing.T) {
	viewer := func(s site) visitor {
		s.db.Exec(`WITH u AS (INSERT INTO users (email, password_hash) VALUES ('viewer@example.com', '') RETURNING id)
			INSERT INTO memberships (org_id, user_id, role) SELECT $1, id, 'viewer' FROM u`, s.admin.OrgID)
		s.db.Exec(`UPDATE jobs SET desired = 'paused'`) // so that wait answers at once
		member, err := s.store.MemberByEmail(t.Context(), "viewer@example.com")
		require.NoError(t, err)
		return s.as(member)
	}
	exceptions := map[string]int{
		"GET /api/v1/tokens":           http.StatusForbidden,
		"POST /api/v1/jobs/:name/wait": http.StatusConflict,
		"POST /tokens":                 http.StatusUnprocessableEntity,
		"POST /tokens/:id/revoke":      http.StatusNotFound,
		"POST /sign-out":               http.StatusSeeOther,
	}
	walk(t, viewer, func(route string, response *httptest.ResponseRecorder) {
		want, excepted := exceptions[route]
		if !excepted {
			want = http.StatusForbidden
			if strings.HasPrefix(route, "GET") {
				want = http.StatusOK
			}
		}
		assert.Equal(t, want, response.Code, route)
		assert.NotRegexp(t, "hunter2|>Resume<", response.Body.String(), route)
	})
}
