package control

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture is an organization with a real source and a real target, and nothing applied yet.
type fixture struct {
	*Control
	t                  *testing.T
	db, source, target *testenv.Database
	admin              Actor
}

func newFixture(t *testing.T) fixture {
	f := fixture{t: t, db: testenv.TargetDB(t), source: testenv.SourceDB(t), target: testenv.TargetDB(t)}
	f.source.Exec(`CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE users (id int PRIMARY KEY)`)
	return f.withKey("a key of enough bytes").newOrganization("acme")
}

func (f fixture) withKey(key string) fixture {
	s, err := store.Open(f.t.Context(), f.db.URL, []byte(key))
	require.NoError(f.t, err)
	f.t.Cleanup(s.Close)
	f.Control = New(Config{Store: s, DataDir: f.t.TempDir()})
	return f
}

func (f fixture) newOrganization(name string) fixture {
	member, err := f.store.CreateOrganization(f.t.Context(), store.Founder{Organization: name, Email: "admin@" + name + ".example"})
	require.NoError(f.t, err)
	f.admin = Actor{Member: member}
	return f
}

func connection(name, url string) spec.Document {
	return spec.Document{Connection: &spec.Connection{Kind: spec.KindConnection, Name: name, URL: url}}
}

func job(name, tables string) spec.Document {
	return spec.Document{Job: &spec.Job{
		Kind: spec.KindJob, Name: name,
		Source: spec.Source{Type: "cdc", Connection: "source", IncludeTables: spec.ParseRules(tables)},
		Target: spec.Target{Type: "sql", Connection: "target"},
	}}
}

// withConnections puts the source's and the target's documents before the jobs.
func (f fixture) withConnections(jobs ...spec.Document) []spec.Document {
	return append([]spec.Document{connection("source", f.source.URL), connection("target", f.target.URL)}, jobs...)
}

func (f fixture) try(options ApplyOptions, documents ...spec.Document) report.Applied {
	applied, err := f.Apply(f.t.Context(), f.admin, documents, options)
	require.NoError(f.t, err)
	return applied
}

// mustApply returns each result as "action name".
func (f fixture) mustApply(options ApplyOptions, documents ...spec.Document) []string {
	applied := f.try(options, documents...)
	require.True(f.t, applied.OK, failures(applied))
	return mapSlice(applied.Results, func(r report.Result) string { return fmt.Sprint(r.Action, " ", r.Name) })
}

func failures(applied report.Applied) (text string) {
	for _, result := range applied.Results {
		for _, check := range result.AllChecks() {
			if check.Outcome == report.Fail {
				text += fmt.Sprintf("%s: %s. %s\n", result.Name, check.Message, check.Fix)
			}
		}
	}
	return text
}

func (f fixture) withJob() fixture {
	f.mustApply(ApplyOptions{}, f.withConnections(job("j", "public.orders"))...)
	return f
}
