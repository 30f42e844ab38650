package server

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

func decode[Body any](t testing.TB, response *httptest.ResponseRecorder) (body Body) {
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &body), response.Body.String())
	return body
}

func TestBadRequestsGetAProblemThatNamesTheCause(t *testing.T) {
	s := newSite(t)
	s.seedJob("j", report.Status{State: report.Retrying, Error: "the target is down", Fix: "Start it."})
	const connection = `{"kind": "Connection", "name": "c", "url": "${file:x}", "password": "hunter2"}`
	for _, c := range []struct {
		request, body string
		status        int
		detail        string
	}{
		{"POST /apply", `{"documents": [` + connection, 400, "unexpected end of JSON"},
		{"POST /apply", `{"documents": [` + connection + `], "dryrun": true}`, 422, "dryrun"},
		{"POST /apply", `{"documents": [` + connection + `, {"kind": "Connection", "name": "d", "pasword": "hunter2"}]}`, 422, `document 2: .*(?s).*"password"`},
		{"POST /apply", `{"documents": [` + connection + `, ` + connection + `]}`, 422, "given twice"},
		{"POST /apply", `{"documents": [null]}`, 422, "document 1"},
		{"POST /apply", `{"documents": [], "prune": true}`, 422, "no documents"},
		{"POST /apply", strings.Repeat(" ", 5<<20), 413, "too large"},
		{"PUT /jobs/c", connection, 422, `the path is for Job "c"`},
		{"PUT /connections/c?dryrun=true", connection, 422, "dryrun"},
		{"GET /jobs/missing", "", 404, `no job named "missing"`},
		{"GET /jobs/a%00b/status", "", 404, "no job named"},
		{"GET /nothing", "", 404, "nothing to GET"},
		{"DELETE /connections/j", "", 409, "in use by: j"},
		{"POST /jobs/j/resync", `{"table": "a.b.c"}`, 422, "table"},
		{"POST /jobs/j/wait", `{"timeout_seconds": -1}`, 422, "timeout_seconds"},
		{"POST /jobs/j/wait", `{"timeout_seconds": 0.05}`, 504, "timed out .* the target is down"},
		{"POST /tokens", `{"name": " "}`, 422, "name"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		response := s.bearer(adminToken).call(method, "/api/v1"+path, c.body)
		assert.Equal(t, c.status, response.Code, c.request)
		assert.Equal(t, "application/problem+json", response.Header().Get("Content-Type"), c.request)
		assert.Regexp(t, c.detail, decode[report.Problem](t, response).Detail, c.request)
		assert.NotContains(t, response.Body.String(), "hunter2", c.request)
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	admin := newSite(t).bearer(adminToken)
	for _, list := range []string{"jobs", "connections", "statuses"} {
		assert.JSONEq(t, `[]`, admin.get("/api/v1/"+list).Body.String())
	}
}

func TestTokenWorksUntilItIsRevoked(t *testing.T) {
	s := newSite(t)
	admin := s.bearer(adminToken)
	token := decode[report.Token](t, admin.call(http.MethodPost, "/api/v1/tokens", `{"name": "ci", "role": "viewer"}`))
	assert.Equal(t, http.StatusOK, s.bearer(token.Secret).get("/api/v1/jobs").Code)
	assert.NotContains(t, admin.get("/api/v1/tokens").Body.String(), token.Secret)

	assert.Equal(t, http.StatusOK, admin.call(http.MethodDelete, "/api/v1/tokens/"+token.ID, "").Code)
	assert.Equal(t, http.StatusUnauthorized, s.bearer(token.Secret).get("/api/v1/jobs").Code)
}

func TestOpenAPIDescribesEveryOperation(t *testing.T) {
	s := newSite(t)
	paths := decode[struct{ Paths map[string]map[string]any }](t, s.visitor(nil).get("/api/v1/openapi.json")).Paths
	for _, route := range s.echo.Routes() {
		if strings.HasPrefix(route.Path, "/api/") && !strings.HasSuffix(route.Path, ".json") {
			assert.Contains(t, paths[routeParameter.ReplaceAllString(route.Path, "{$1}")], strings.ToLower(route.Method), route.Path)
		}
	}
}

func TestMetricsShowEachJobAndTable(t *testing.T) {
	s := newSite(t)
	s.seedJob("j", report.Status{
		State: report.Streaming, Slot: &report.Slot{RetainedWALBytes: 42},
		Tables: []report.TableStatus{{Name: `shop."odd"`, Inserts: 7}},
	})
	assert.Subset(t, strings.Split(s.bearer(adminToken).get("/metrics").Body.String(), "\n"), []string{
		`tailrace_job_state{job_name="j",state="streaming"} 1`,
		`tailrace_slot_retained_wal_bytes{job_name="j"} 42`,
		`tailrace_table_changes_total{job_name="j",operation="insert",table="shop.\"odd\""} 7`,
	})
}

func TestServerWithoutItsStoreIsAliveButNotReady(t *testing.T) {
	s := newSite(t)
	assert.Equal(t, http.StatusOK, s.visitor(nil).get("/readyz").Code)

	s.store.Close()
	assert.Equal(t, http.StatusOK, s.visitor(nil).get("/healthz").Code)
	assert.Equal(t, http.StatusServiceUnavailable, s.visitor(nil).get("/readyz").Code)
	assert.Equal(t, http.StatusServiceUnavailable, s.bearer(adminToken).get("/api/v1/jobs").Code)
}
