package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tailrace/internal/spec"
	"tailrace/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var testKey = []byte("a key of enough bytes")

// fixture is a store with one organization, which has the connection "db".
type fixture struct {
	*Store
	t     testing.TB
	db    *testenv.Database
	admin Member
}

func newFixture(t testing.TB) fixture {
	db := testenv.TargetDB(t)
	f := fixture{Store: open(t, db, testKey), t: t, db: db}
	return f.newOrganization("acme")
}

func open(t testing.TB, db *testenv.Database, key []byte) *Store {
	s, err := Open(t.Context(), db.URL, key)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func (f fixture) newOrganization(name string) fixture {
	var err error
	f.admin, err = f.CreateOrganization(f.t.Context(), Founder{Organization: name, Email: "admin@" + name + ".example"})
	require.NoError(f.t, err)
	f.save(Changes{Connections: []ConnectionChange{{Spec: connectionSpec("db", "hunter2-"+name)}}})
	return f
}

func connectionSpec(name, password string) spec.Connection {
	return spec.Connection{Kind: spec.KindConnection, Name: name, URL: "postgres://cdc@db.example:5432/shop", Password: password}
}

func jobChange(name string, tables ...TableName) JobChange {
	return JobChange{SourceID: "source", TargetID: "target", Tables: tables, Spec: spec.Job{
		Kind: spec.KindJob, Name: name,
		Source: spec.Source{Type: "cdc", Connection: "db", IncludeTables: spec.Rules{{Text: "shop.*"}}},
		Target: spec.Target{Type: "sql", Connection: "db"},
	}}
}

func (f fixture) save(changes Changes) {
	require.NoError(f.t, f.Save(f.t.Context(), f.admin, changes))
}

func (f fixture) newJob(name string, tables ...TableName) Job {
	f.save(Changes{Jobs: []JobChange{jobChange(name, tables...)}})
	return f.job(name)
}

func (f fixture) job(name string) Job {
	job, err := f.Job(f.t.Context(), f.admin.OrgID, name)
	require.NoError(f.t, err)
	return job
}

func (f fixture) newWorker() *Worker {
	worker, err := f.RegisterWorker(f.t.Context())
	require.NoError(f.t, err)
	f.t.Cleanup(worker.Close)
	return worker
}

func (f fixture) claim(worker *Worker) []Job {
	jobs, err := worker.Claim(f.t.Context())
	require.NoError(f.t, err)
	return jobs
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	select {
	case value = <-from:
	case <-time.After(testenv.Patience):
		require.FailNow(t, "nothing arrived")
	}
	return value
}
