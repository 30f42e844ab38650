package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

func (j *job) awaitUnpublished(table string) {
	j.t.Helper()
	j.Source.Await(`SELECT count(*) = 0 FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid
		WHERE prrelid = $1::regclass AND pubupdate`, table)
}

func TestATableWithNoUsableIdentityIsRefusedAndItsFixWorks(t *testing.T) {
	t.Parallel()
	for name, definition := range map[string]string{
		"no key":           `CREATE TABLE k (id int, v int)`,
		"identity nothing": `CREATE TABLE k (id int PRIMARY KEY, v int); ALTER TABLE k REPLICA IDENTITY NOTHING`,
		"dropped index": `CREATE TABLE k (id int NOT NULL, v int); CREATE UNIQUE INDEX i ON k (id);
			ALTER TABLE k REPLICA IDENTITY USING INDEX i; DROP INDEX i`,
		"deferrable key": `CREATE TABLE k (id int PRIMARY KEY DEFERRABLE, v int)`,
		"generated key":  `CREATE TABLE k (id int, v int, g int GENERATED ALWAYS AS (id * 2) STORED PRIMARY KEY)`,
		"full on the root alone": `CREATE TABLE k (id int, v int) PARTITION BY RANGE (id); ALTER TABLE k REPLICA IDENTITY FULL;
			CREATE TABLE k1 PARTITION OF k FOR VALUES FROM (0) TO (3); CREATE TABLE k2 PARTITION OF k DEFAULT`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			j.Source.Exec(definition + `; INSERT INTO k VALUES (3, 30), (2, 20), (1, 10)`)
			fix := j.requireFinding("replica identity", report.Fail, "public.k")
			assert.Empty(t, j.slotsAndPublications())
			j.startMirror(fix)
			j.Source.Exec(`UPDATE k SET id = id + 1; DELETE FROM k WHERE v = 10`)
			j.RequireMirrored("k")
		})
	}
}

func TestADeferrableKeyMayHoldDuplicatesForAMoment(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(`CREATE TABLE df (id int PRIMARY KEY DEFERRABLE, v text); INSERT INTO df VALUES (1, 'a'), (2, 'b')`,
		`source: {keyless: full_identity}`)
	j.Source.Exec(`UPDATE df SET id = id + 1`)
	j.RequireMirrored("df")
}

func TestEachKeylessTableFollowsItsChoice(t *testing.T) {
	t.Parallel()
	const change = `INSERT INTO k VALUES (2); UPDATE k SET v = 10 WHERE v = 1; DELETE FROM k WHERE v = 0`
	for choice, want := range map[string]struct {
		identity string
		rows     []string
	}{
		"insert_only":   {"d", []string{"0", "1", "2"}},
		"full_identity": {"f", []string{"2", "10"}},
		"skip":          {"d", nil},
	} {
		for form, keyless := range map[string]string{"for all": choice, "by name": `{default: skip, public.k: ` + choice + `}`} {
			t.Run(choice+" "+form, func(t *testing.T) {
				t.Parallel()
				j := newJob(t).startMirror(seededTable+`CREATE TABLE k (v int); INSERT INTO k VALUES (0), (1); CREATE TABLE other (v int)`,
					`source: {keyless: `+keyless+`}`)
				j.Source.Exec(change + `; UPDATE other SET v = 1; UPDATE t SET v = 0`)
				j.RequireMirrored("t")
				assert.Equal(t, want.identity, j.Source.Value(`SELECT relreplident FROM pg_class WHERE relname = 'k'`))
				if want.rows == nil {
					assert.Equal(t, []string{"t"}, j.targetTables())
					return
				}
				assert.Equal(t, want.rows, j.Target.Rows(`SELECT v FROM k ORDER BY v`))
				assert.Equal(t, choice == "insert_only", j.Status().Tables[0].InsertOnly)
				assert.Equal(t, form == "for all", len(j.targetTables()) == 3)
			})
		}
	}
}

func TestANewKeylessTableIsNotPublishedAndTheOthersGoOn(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable)
	j.Source.Exec(`CREATE TABLE k (v int); INSERT INTO k VALUES (1)`)
	assert.Contains(t, j.Try("wait").Fails(t), "replica identity")
	j.Source.Exec(`UPDATE k SET v = 2; DELETE FROM t WHERE id = 1`)
	j.Target.Await(`SELECT count(*) = 4 FROM t`)
	pasteFix(j.Source, j.AwaitState(report.NeedsAttention).Fix)
	j.RequireMirrored("t", "k")
}

func TestATableThatLosesItsKeyLeavesThePublication(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(*job){"running": (*job).Wait, "paused": (*job).pauseReading} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t).startMirror(seededTable)
			before(j)
			j.Source.Exec(`ALTER TABLE t DROP CONSTRAINT t_pkey`)
			j.awaitUnpublished("t")
			j.Source.Exec(missedChanges)
			j.Run("resume")
			assert.Contains(t, j.Try("wait").Fails(t), "replica identity")
			j.Source.Exec(`ALTER TABLE t ADD PRIMARY KEY (id)`)
			j.RequireMirrored("t")
		})
	}
}

func TestAnInsertOnlyTableThatGainsAKeyIsMirroredInFull(t *testing.T) {
	t.Parallel()
	runningAndPaused(t, func(t *testing.T, j *job, change func(...string)) {
		j.startMirror(`CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, 1), (2, 2)`, `source: {keyless: insert_only}`)
		change(missedChanges, `ALTER TABLE t ADD PRIMARY KEY (id)`, `INSERT INTO t VALUES (7, 7)`)
		j.RequireMirrored("t")
		j.Source.Exec(`DELETE FROM t WHERE id = 7`)
		j.RequireMirrored("t")
		assert.False(t, j.Status().Tables[0].InsertOnly)
	})
}

func TestGeneratedColumnsAreComputedOnTheTargetOrLeftOut(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`
		CREATE FUNCTION triple(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 * 3';
		CREATE TABLE keyed (id int PRIMARY KEY, g int GENERATED ALWAYS AS (v * 2) STORED, v int,
			own int GENERATED ALWAYS AS (triple(v)) STORED);
		CREATE TABLE keyless (g int GENERATED ALWAYS AS (v * 2) STORED, v int);
		INSERT INTO keyed (id, v) VALUES (1, 1), (2, 2); INSERT INTO keyless (v) VALUES (1), (2)`)
	if j.sourceIsAtLeast(18) {
		j.Source.Exec(`ALTER TABLE keyed ADD computed_on_read int GENERATED ALWAYS AS (v * 4) VIRTUAL`)
	}
	assert.Contains(t, j.Apply(`source: {keyless: full_identity}`), "public.keyed.own")
	j.Wait()
	j.Source.Exec(`UPDATE keyed SET v = v + 10; UPDATE keyless SET v = v + 10; DELETE FROM keyless WHERE v = 11`)
	j.RequireMirrored("keyless")
	j.Compare(comparison{Table: "keyed", Without: []string{"own"}})
	for _, table := range j.Status().Tables {
		assert.EqualValues(t, 2, table.Updates, "%s was not kept current by the stream", table.Name)
	}
	if j.sourceIsAtLeast(18) {
		requireVirtualColumnsRuleOutAFullIdentity(t, j)
	}
}

func requireVirtualColumnsRuleOutAFullIdentity(t *testing.T, j *job) {
	t.Helper()
	j.Source.Exec(`ALTER TABLE keyless ADD x int GENERATED ALWAYS AS (v * 4) VIRTUAL`)
	j.awaitUnpublished("keyless")
	j.Source.Exec(`UPDATE keyless SET v = 0`)
	require.Contains(t, j.Try("wait").Fails(t), "virtual generated column")
	require.NotContains(t, j.requireFinding("replica identity", report.Fail, "public.keyless"), "FULL")
}
