package server

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/server/api"
	"tailrace/store"
)

const jobDocument = `{"kind": "Job", "name": "private",
	"source": {"type": "cdc", "connection": "private"}, "target": {"type": "sql", "connection": "private"}}`

func init() {
	joinWalk(map[string]routeCase{
		"GET /healthz": {public: true}, "GET /readyz": {public: true}, "GET /static/*": {public: true},
		"GET /api/v1/openapi.json": {public: true},

		"POST /api/v1/apply":            {json: `{"documents": [` + jobDocument + `], "prune": true}`},
		"PUT /api/v1/jobs/:name":        {json: jobDocument, stranger: http.StatusOK},
		"PUT /api/v1/connections/:name": {json: `{"kind": "Connection", "name": "private", "url": "${file:missing}"}`, stranger: http.StatusOK},
		"POST /api/v1/jobs/:name/wait":  {viewer: http.StatusConflict},
	})
}

func TestEveryRouteRefusesAnOutsider(t *testing.T) {
	for _, headers := range []map[string]string{nil, {"Authorization": "Bearer wrong", "Cookie": "tailrace_session=wrong"}} {
		walk(t, func(s site) visitor { return s.visitor(headers) }, func(v visit) {
			if api.Owns(v.path) {
				assert.Equal(t, http.StatusUnauthorized, v.Code, v.route)
				return
			}
			assert.Equal(t, http.StatusSeeOther, v.Code, v.route)
			assert.True(t, strings.HasPrefix(v.Header().Get("Location"), "/sign-in"), v.route)
		})
	}
}

func TestEveryRouteHidesAnotherOrganization(t *testing.T) {
	walk(t, func(s site) visitor { return s.as(s.otherAdmin()) }, func(v visit) {
		assert.NotRegexp(t, `classified|db\.example|bootstrap|hunter2|`+adminEmail, v.Body.String(), v.route)
		switch {
		case v.stranger != 0 || strings.Contains(v.path, ":"):
			assert.Equal(t, cmp.Or(v.stranger, http.StatusNotFound), v.Code, v.route)
		case v.json == "" && v.form == nil:
			assert.NotRegexp(t, `[>"/]private[<"/]`, v.Body.String(), v.route)
		}
		assert.Less(t, v.Code, http.StatusInternalServerError, v.route)
	})
}

var postingForm = regexp.MustCompile(`<form[^>]* method="post"[^>]* action="([^"]*)"|hx-post="([^"]*)"`)

func TestEveryRouteKeepsAViewerFromChangingAnything(t *testing.T) {
	var viewer store.Member
	walk(t, func(s site) visitor {
		s.db.Exec(`UPDATE jobs SET desired = 'paused'`) // so that wait answers at once
		viewer = s.addMember("viewer@example.com", store.Viewer)
		return s.as(viewer)
	}, func(v visit) {
		want := http.StatusForbidden
		if v.method == http.MethodGet {
			want = http.StatusOK
		}
		assert.Equal(t, cmp.Or(v.viewer, want), v.Code, v.route)
		assert.NotContains(t, v.Body.String(), "hunter2", v.route)
		for _, form := range postingForm.FindAllStringSubmatch(v.Body.String(), -1) {
			assert.Regexp(t, `^/(sign-out|tokens.*|settings/(account|members/`+viewer.UserID+`/remove))$`, form[1]+form[2], "a button on %s", v.route)
		}
	})
}

func TestEveryFormIsRefusedFromATabOfAnotherOrganization(t *testing.T) {
	walk(t, func(s site) visitor {
		return s.visitor(map[string]string{"Cookie": s.as(s.admin).headers["Cookie"], "Tailrace-Organization": "earlier"})
	}, func(v visit) {
		if !api.Owns(v.path) && v.route != "POST /sign-out" && v.route != "POST /settings/switch" {
			assert.Equal(t, "/settings/switch?from=earlier&next=%2F", v.Header().Get("Location"), v.route)
		}
	})
}
