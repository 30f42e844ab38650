package postgres

import (
	"flag"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"tailrace/test/testenv"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

func TestMain(m *testing.M) {
	// The flag's own value, given on the command line, still wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

func newModelTable(name string, key []int, partial, uniqueCodes bool) *modelTable {
	text := builtin(change.String, "text")
	shape := &change.Shape{Name: change.Name{Schema: "public", Table: name}, Key: key, Columns: []change.Column{
		{Name: "id", Number: 1, Type: builtin(change.Integer, "integer"), NotNull: true},
		{Name: "code", Number: 2, Type: text}, {Name: "body", Number: 3, Type: text},
	}}
	return &modelTable{state: &change.TableState{Table: change.Table{Shape: shape.Seal()}, Partial: partial}, uniqueCodes: uniqueCodes}
}

func openTarget(t *testing.T, db *testenv.Database, models []*modelTable) *Target {
	t.Helper()
	config, err := pgx.ParseConfig(db.URL)
	require.NoError(t, err)
	tag := pgsql.Tag{JobID: "00000000-0000-0000-0000-000000000001", Epoch: 1}
	target := New(Config{Server: pgsql.Server{Role: "target", Config: config, Tag: tag}})
	t.Cleanup(target.Close)
	_, err = target.Open(t.Context())
	require.NoError(t, err)
	for _, m := range models {
		load, err := target.Loader().Begin(t.Context(), []change.TableState{*m.state})
		require.NoError(t, err)
		require.NoError(t, load.Finish(t.Context()))
		load.Close()
		unfit, err := target.Attach(t.Context(), []*change.TableState{m.state})
		require.NoError(t, err)
		require.Empty(t, unfit)
	}
	return target
}

func TestAnyChangesInAnyBatchesEndAsTheModelDoes(t *testing.T) {
	db := testenv.TargetDB(t)
	db.Exec(`
		CREATE TABLE ordered (id int PRIMARY KEY, code text UNIQUE, body text);
		CREATE TABLE ordered_partial (LIKE ordered INCLUDING ALL); CREATE TABLE ordered_keyless (id int, code text UNIQUE, body text);
		CREATE TABLE extended (id int PRIMARY KEY, code text, body text, own int);
		CREATE TABLE identified (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code text, body text)`)
	key := []int{idCell}
	models := []*modelTable{
		newModelTable("folded", key, false, false), newModelTable("folded_partial", key, true, false),
		newModelTable("ordered", key, false, true), newModelTable("ordered_partial", key, true, true),
		newModelTable("keyless", nil, false, false), newModelTable("keyless_partial", nil, true, false),
		newModelTable("ordered_keyless", nil, false, true), newModelTable("extended", key, false, false),
		newModelTable("identified", key, false, false),
	}
	target := openTarget(t, db, models)
	rapid.Check(t, func(rt *rapid.T) {
		require.NoError(rt, target.Abort(t.Context()))
		var records []change.Record
		var queries, want []string
		for _, m := range models {
			m.reset(rt)
			records = append(records, change.Record{Op: change.Truncate, Shape: m.state.Shape})
		}
		for range 150 {
			if record, ok := models[rapid.IntRange(0, len(models)-1).Draw(rt, "table")].drawChange(rt); ok {
				records = append(records, record)
			}
		}
		for len(records) > 0 {
			size := min(len(records), 1<<rapid.IntRange(0, 8).Draw(rt, "batch"))
			require.NoError(rt, target.Write(t.Context(), records[:size]))
			if records = records[size:]; len(records) == 0 || rapid.Bool().Draw(rt, "commit") {
				require.NoError(rt, target.Commit(t.Context(), change.Checkpoint{}))
			}
		}
		for _, m := range models {
			queries, want = append(queries, m.modelQuery()), append(want, m.expected()...)
		}
		require.ElementsMatch(rt, want, db.Rows(strings.Join(queries, " UNION ALL ")))
	})
}
