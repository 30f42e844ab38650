package server

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	adminEmail    = "admin@example.com"
	adminPassword = "correct horse battery"
	adminToken    = "the-bootstrap-token"
)

// site is a server on a real store, with no worker.
type site struct {
	*Server
	t     testing.TB
	db    *testenv.Database
	store *store.Store
	admin store.Member
}

func newEmptySite(t testing.TB) site {
	db := testenv.TargetDB(t)
	s, err := store.Open(t.Context(), db.URL, []byte("a key of enough bytes"))
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return site{Server: New(Config{Store: s, DataDir: t.TempDir()}), t: t, db: db, store: s}
}

func newSite(t testing.TB) site {
	s := newEmptySite(t)
	require.NoError(t, s.Control().Bootstrap(t.Context(), adminEmail, adminPassword, adminToken))
	var err error
	s.admin, err = s.store.MemberByEmail(t.Context(), adminEmail)
	require.NoError(t, err)
	return s
}

// seedJob saves a job and a connection of one name, and a status as if from the job's worker.
func (s site) seedJob(name string, status report.Status) {
	ctx := s.t.Context()
	require.NoError(s.t, s.store.Save(ctx, s.admin, store.Changes{
		Connections: []store.ConnectionChange{{Spec: spec.Connection{
			Kind: spec.KindConnection, Name: name, URL: "postgres://cdc@db.example/shop", Password: "hunter2",
		}}},
		Jobs: []store.JobChange{{Spec: spec.Job{
			Kind: spec.KindJob, Name: name,
			Source: spec.Source{Type: "cdc", Connection: name}, Target: spec.Target{Type: "sql", Connection: name},
		}}},
	}))
	worker, err := s.store.RegisterWorker(ctx)
	require.NoError(s.t, err)
	s.t.Cleanup(worker.Close)
	jobs, err := worker.Claim(ctx)
	require.NoError(s.t, err)
	require.NoError(s.t, worker.SaveStatus(ctx, jobs[0], status))
}

// visitor sends the same headers with each request.
type visitor struct {
	site    site
	headers map[string]string
}

func (s site) visitor(headers map[string]string) visitor { return visitor{site: s, headers: headers} }

func (s site) bearer(token string) visitor {
	return s.visitor(map[string]string{"Authorization": "Bearer " + token})
}

// as has both a session and a token of the member's.
func (s site) as(member store.Member) visitor {
	secret := "secret-of-" + member.UserID
	require.NoError(s.t, s.store.CreateSession(s.t.Context(), member, secret, time.Hour))
	_, err := s.store.CreateToken(s.t.Context(), member, store.NewToken{Name: "own", Role: member.Role, Secret: secret})
	require.NoError(s.t, err)
	return s.visitor(map[string]string{"Authorization": "Bearer " + secret, "Cookie": "tailrace_session=" + secret})
}

func (v visitor) send(method, path, contentType string, body io.Reader) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(v.site.t.Context(), method, path, body)
	request.RemoteAddr = "127.0.0.1:50000" // where a proxy's headers are believed
	request.Header.Set("Content-Type", contentType)
	for name, value := range v.headers {
		request.Header.Set(name, value)
	}
	response := httptest.NewRecorder()
	v.site.ServeHTTP(response, request)
	return response
}

func (v visitor) call(method, path, body string) *httptest.ResponseRecorder {
	return v.send(method, path, "application/json", strings.NewReader(body))
}

func (v visitor) get(path string) *httptest.ResponseRecorder { return v.call(http.MethodGet, path, "") }

func (v visitor) submit(path string, form url.Values) *httptest.ResponseRecorder {
	return v.send(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}
