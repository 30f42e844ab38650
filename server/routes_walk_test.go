package server

import (
	"maps"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/server/api"
	"tailrace/store"
)

// routeCase says how a route differs from what routes_test.go expects of all. Most routes need none.
type routeCase struct {
	// public routes need no member, and are not walked.
	public bool
	// json or form is a valid body, so that a refusal is about who asks.
	json string
	form url.Values
	// viewer is the status for a viewer, if not 200 for a GET and 403 for the rest.
	viewer int
	// stranger is the status for another organization's admin, if not 404 where the path names something.
	stranger int
}

var (
	routeCases = map[string]routeCase{}
	// routeParameters fill a path's parameters with the first organization's things. Each is a query.
	routeParameters = map[string]string{":name": `SELECT 'private'`}
)

// joinWalk is for the init of the test file that belongs with the routes.
func joinWalk(cases map[string]routeCase) { maps.Copy(routeCases, cases) }

// visit is one route's answer.
type visit struct {
	routeCase
	*httptest.ResponseRecorder
	route, method, path string
}

// walk calls every route that is not public, aimed at the first organization's things, none of which may change.
func walk(t *testing.T, who func(site) visitor, check func(visit)) {
	s := newSite(t)
	s.seedJob("private", report.Status{State: report.Streaming, Tables: []report.TableStatus{{Name: "shop.classified"}}})
	s.invite(s.bearer(adminToken), "classified@example.com", store.Editor)
	visitor := who(s)
	before := s.organizationRows()
	for _, route := range s.privateRoutes() {
		v := visit{routeCase: routeCases[route], route: route}
		v.method, v.path, _ = strings.Cut(route, " ")
		if api.Owns(v.path) {
			v.ResponseRecorder = visitor.call(v.method, s.fill(v.path), v.json)
		} else {
			v.ResponseRecorder = visitor.send(v.method, s.fill(v.path), "application/x-www-form-urlencoded", strings.NewReader(v.form.Encode()))
		}
		check(v)
	}
	assert.Equal(t, before, s.organizationRows())
}

// privateRoutes ends with signing out, which would spoil the rest.
func (s site) privateRoutes() (routes []string) {
	const signOut = "POST /sign-out"
	for _, route := range s.echo.Routes() {
		routes = append(routes, route.Method+" "+route.Path)
	}
	require.Subset(s.t, routes, slices.Collect(maps.Keys(routeCases)), "a case is for a route that is gone")
	slices.Sort(routes)
	return append(slices.DeleteFunc(routes, func(route string) bool { return routeCases[route].public || route == signOut }), signOut)
}

var routeParameter = regexp.MustCompile(`:(\w+)`)

func (s site) fill(path string) string {
	return routeParameter.ReplaceAllStringFunc(path, func(parameter string) string {
		require.Contains(s.t, routeParameters, parameter, "the walk cannot fill in %s", path)
		return url.PathEscape(s.db.Value(routeParameters[parameter]))
	})
}

// organizationRows finds, in any table, the rows that name the first organization or its job.
func (s site) organizationRows() (rows []string) {
	owners := s.admin.OrgID + "|" + s.db.Value(`SELECT id FROM jobs WHERE org_id = $1`, s.admin.OrgID)
	for _, table := range s.db.Rows(`SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'sessions' ORDER BY 1`) {
		rows = append(rows, s.db.Rows(`SELECT (to_jsonb(t) - 'last_used_at' - 'entered_at')::text FROM `+table+` t WHERE t::text ~ $1 ORDER BY 1`, owners)...)
	}
	return rows
}
