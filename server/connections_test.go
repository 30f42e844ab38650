package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/test/testenv"
)

func init() {
	joinWalk(map[string]routeCase{
		"GET /connections/-/new":                  {viewer: http.StatusForbidden},
		"GET /connections/:name/edit":             {viewer: http.StatusForbidden},
		"POST /connections":                       {form: url.Values{"name": {"private"}, "url": {"${file:missing}"}}},
		"POST /connections/:name/edit":            {form: url.Values{"url": {"${file:missing}"}}},
		"POST /connections/:name/password":        {form: url.Values{"password": {"new"}}},
		"POST /api/v1/connections/:name/password": {json: `{"password": "new"}`},
	})
}

func TestAnUnreachableDatabaseIsExplainedOnce(t *testing.T) {
	s := newSite(t)
	bastion, db := testenv.NewSSHServer(t), testenv.TargetDB(t)
	browser := s.as(s.admin)
	withoutTLS := url.Values{"name": {"c"}, "url": {strings.TrimSuffix(db.URL, "?sslmode=disable")}, "sslmode": {"require"}}
	assert.Regexp(t, `(?s)Could not connect: server refused TLS connection\..*Turn ssl on`, browser.submit("/connections", withoutTLS).Body.String())

	notPostgres := url.Values{
		"name": {"c"}, "url": {db.URL}, "ssh.host": {db.Cluster.Address()},
		"ssh.user": {bastion.User}, "ssh.host_key": {bastion.HostKey}, "ssh.password": {bastion.Password},
	}
	answer := browser.submit("/connections", notPostgres)
	assert.Equal(t, http.StatusUnprocessableEntity, answer.Code)
	assert.Contains(t, answer.Body.String(), "Could not connect: the SSH server "+db.Cluster.Address())
	assert.NotRegexp(t, db.Password+"|"+bastion.Password, answer.Body.String())
}

func TestAConnectionsFormTakesABundleOfAuthoritiesAndSendsNoKeyBack(t *testing.T) {
	s := newSite(t)
	authority := testenv.NewAuthority(t)
	client, db := authority.Issue(t, "me"), testenv.TargetDB(t)
	browser := s.as(s.admin)
	saved := browser.submit("/connections", url.Values{
		"name": {"new"}, "url": {db.URL}, "tls.ca": {strings.Repeat(authority.Cert, 350)}, "tls.cert": {client.Cert}, "tls.key": {client.Key},
	})
	require.Equal(t, "/connections/new", saved.Header().Get("Location"), saved.Body.String())
	for _, path := range []string{"/connections", "/connections/new", "/connections/new/edit", "/api/v1/connections/new", "/api/v1/connection-statuses"} {
		page := browser.get(path)
		assert.Equal(t, http.StatusOK, page.Code, path)
		assert.NotContains(t, page.Body.String(), db.Password, path)
		assert.NotContains(t, page.Body.String(), strings.Split(client.Key, "\n")[2][:16], path)
	}
}

func TestAConnectionInUseIsShownAsTextAndNotDeleted(t *testing.T) {
	s := newSite(t)
	s.seedJob("shop", report.Status{})
	const hostile = "\"><img src=x>\u202e"
	s.db.Exec(`UPDATE connections SET redacted = json_build_object('name', 'shop', 'url', $1::text)`, "postgres://me@db/"+url.PathEscape(hostile))
	failure := report.Check{Outcome: report.Fail, Message: hostile, Fix: hostile}
	require.NoError(t, s.store.SaveConnectionCheck(t.Context(), s.admin.OrgID, "shop", failure, time.Now()))
	browser := s.as(s.admin)
	refused := browser.submit("/connections/shop/delete", nil)
	assert.Equal(t, http.StatusConflict, refused.Code)
	for _, page := range []string{refused.Body.String(), browser.get("/connections").Body.String()} {
		assert.Contains(t, page, "<bdi>me@db/&#34;&gt;&lt;img src=x&gt;\u202e</bdi>")
		assert.NotContains(t, page, "<img src=x>")
	}
}

// Each job has a source of its own, and all share one target.
func BenchmarkConnectionPages(b *testing.B) {
	s := newSite(b)
	connection := func(name string) store.ConnectionChange {
		return store.ConnectionChange{Spec: spec.Connection{Kind: spec.KindConnection, Name: name, URL: "postgres://cdc@db.example/" + name}}
	}
	changes := store.Changes{Connections: []store.ConnectionChange{connection("shared")}}
	for i := range 500 {
		name := fmt.Sprint("shop-", i)
		changes.Connections = append(changes.Connections, connection(name))
		changes.Jobs = append(changes.Jobs, store.JobChange{Spec: spec.Job{
			Name: name, Source: spec.Source{Connection: name}, Target: spec.Target{Connection: "shared"},
		}})
	}
	require.NoError(b, s.store.Save(b.Context(), s.admin, changes))
	s.db.Exec(`INSERT INTO connection_checks SELECT id, '{"outcome": "pass"}', now() FROM connections; ANALYZE`)
	browser := s.as(s.admin)
	for _, page := range []string{"/connections", "/connections/shared", "/connections/shared/edit"} {
		b.Run(page[1:], func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, http.StatusOK, browser.get(page).Code)
			}
		})
	}
}
