package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

// applyHeldCopy starts a job whose copy stands still at one of two tables. The foreign key on the target has them
// copied one after the other, from one snapshot.
func (j *job) applyHeldCopy(heldAt string) writeGate {
	j.t.Helper()
	const tables = `CREATE TABLE parent (id int PRIMARY KEY, v int); CREATE TABLE child (id int PRIMARY KEY, v int, parent int);`
	j.Source.Exec(tables + `INSERT INTO parent SELECT g, g FROM generate_series(1, 5) g; INSERT INTO child SELECT *, 5 FROM parent`)
	j.Target.Exec(tables + `ALTER TABLE child ADD FOREIGN KEY (parent) REFERENCES parent`)
	gate := j.closeGate(heldAt)
	j.Apply()
	gate.awaitWriter()
	return gate
}

func TestTheCopyAndTheStreamMeetAtOnePoint(t *testing.T) {
	t.Parallel()
	j := newJobFrom(t, testenv.NewCluster(t))
	j.Source.Exec(seededLog)
	j.Target.Exec(`CREATE TABLE log (v int)`)
	gate := j.closeGate("log")
	early := beginTx(t, j.Source, `INSERT INTO log VALUES (1)`)
	j.Apply()
	j.awaitNote("process " + early.pid())
	j.Source.Exec(`INSERT INTO log VALUES (2)`)
	early.commit()

	gate.awaitWriter()
	j.Source.Exec(`INSERT INTO log VALUES (3); DELETE FROM log WHERE v = 0`)
	late := beginTx(t, j.Source, `INSERT INTO log VALUES (4)`)
	gate.open()
	j.AwaitState(report.Streaming)
	late.commit()
	j.RequireMirrored("log")
	assert.Equal(t, []string{"1", "2", "3", "4"}, j.Target.Rows(`SELECT v FROM log ORDER BY v`))
}

func TestACopyThatIsKilledLeavesNoDeletedRowBehind(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--database-url", testenv.TargetDB(t).URL)
	j := newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t))
	gate := j.applyHeldCopy("child")
	j.Target.Await(`SELECT count(*) = 5 FROM parent`)
	s.Kill()
	gate.open()
	j.Source.Exec(`DELETE FROM parent WHERE id = 1; DELETE FROM child WHERE id = 2; UPDATE parent SET v = 0`)
	s.Start(t)
	j.RequireMirrored("parent", "child")
}

func TestACopyOutlivesTheLossOfItsSessions(t *testing.T) {
	t.Parallel()
	for name, which := range map[string]string{
		"replication": `backend_type = 'walsender'`, "snapshot": `backend_xmin IS NOT NULL AND backend_type = 'client backend'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			gate := j.applyHeldCopy("parent")
			j.endSourceSessions(which)
			j.Source.Exec(`DELETE FROM parent WHERE id = 1; INSERT INTO child VALUES (6, 6, 5)`)
			gate.open()
			j.RequireMirrored("parent", "child")
		})
	}
}

func (j *job) endSourceSessions(which string) {
	j.t.Helper()
	j.Source.Await(`SELECT count(pg_terminate_backend(pid)) > 0 FROM pg_stat_activity
		WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid() AND ` + which)
}

func TestATableThatChangesAfterTheSnapshotIsNotCopiedEmpty(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"new values": `ALTER TABLE child ALTER v TYPE int USING v * 100`,
		// No column differs afterwards, so only the copy itself can notice.
		"bare rewrite": `ALTER TABLE child ADD x float DEFAULT random(); ALTER TABLE child DROP x`,
		"swap": `CREATE TABLE fresh (LIKE child INCLUDING ALL); INSERT INTO fresh VALUES (7, 7, 5);
			ALTER TABLE child RENAME TO former; ALTER TABLE fresh RENAME TO child`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			gate := j.applyHeldCopy("parent")
			j.Source.Exec(change)
			gate.open()
			j.RequireMirrored("parent", "child")
		})
	}
}

func TestALargeTableWithAHoleIsCopiedToItsEnd(t *testing.T) {
	t.Parallel()
	// With one row to a block, these are large enough to be read in parts, and the catalog takes them for empty.
	const sparse = `WITH (fillfactor = 10, autovacuum_enabled = off)`
	j := newJob(t)
	owner := j.readAsGuest()
	owner.Exec(fmt.Sprintf(`
		CREATE TABLE plain (id int PRIMARY KEY, pad text) %s;
		CREATE TABLE parted (id int PRIMARY KEY, pad text) PARTITION BY RANGE (id);
		CREATE TABLE short PARTITION OF parted FOR VALUES FROM (0) TO (500) %[1]s;
		CREATE TABLE long PARTITION OF parted DEFAULT %[1]s;
		INSERT INTO plain SELECT g, repeat('x', 500) FROM generate_series(1, 12500) g;
		INSERT INTO parted SELECT * FROM plain WHERE id <= 8500;
		DELETE FROM plain WHERE id BETWEEN 1000 AND 12000;
		CREATE PUBLICATION pub FOR TABLE plain, parted;
		GRANT SELECT ON plain, parted TO %s`, sparse, j.Source.Role))
	j.Apply(ownersPublication)
	j.RequireMirrored("plain", "parted")
}

func TestAnInheritingTableIsATableOfItsOwn(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable+`
		CREATE TABLE kid (PRIMARY KEY (id)) INHERITS (t); INSERT INTO kid VALUES (9, 9);
		CREATE TABLE keyless_kid () INHERITS (t); INSERT INTO keyless_kid VALUES (10, 10)`, `source: {keyless: skip}`)
	j.RequireMirrored("t", "kid")
	j.Source.Exec(`UPDATE t SET v = v + 1; INSERT INTO kid VALUES (1, 1)`)
	j.RequireMirrored("t", "kid")
	assert.Equal(t, []string{"kid", "t"}, j.targetTables())
	assert.Equal(t, "5", j.Target.Value(`SELECT count(*) FROM t`))
}

func TestRowSecurityThatComesLaterStopsACopyRatherThanEmptyingTheTarget(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable)
	j.Source.Exec(`ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`)
	assert.Contains(t, j.Try("verify").Fails(t), "row-level security")
	j.Run("resync", "public.t")
	status := j.AwaitState(report.NeedsAttention)
	assert.Contains(t, status.Error, "security")
	j.Compare(comparison{Table: "t"})

	j.Source.Admin().Exec(`DELETE FROM t WHERE id = 1`)
	pasteFix(j.Source.Admin(), status.Fix)
	j.RequireMirrored("t")
}

func TestSnapshotNeverSendsOnlyWhatChangesLater(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Target.Exec(`CREATE TABLE t (id int PRIMARY KEY, v int GENERATED ALWAYS AS IDENTITY)`)
	j.startMirror(seededTable+`CREATE TABLE made (id int PRIMARY KEY)`, `source: {snapshot: never}`)
	assert.Empty(t, j.Target.Rows(`SELECT * FROM t`))
	j.pauseReading()
	j.Source.Exec(`INSERT INTO t VALUES (6, 6); UPDATE t SET v = 20 WHERE id = 2; DELETE FROM t WHERE id = 3`)
	j.Run("resume")
	j.Wait()
	assert.Equal(t, []string{"2|20", "6|6"}, j.Target.Rows(`SELECT * FROM t ORDER BY id`))
	j.Source.Exec(`UPDATE t SET v = 60 WHERE id = 6; INSERT INTO made VALUES (1)`)
	j.RequireMirrored("made")
	assert.Equal(t, []string{"2|20", "6|60"}, j.Target.Rows(`SELECT * FROM t ORDER BY id`))
	j.Run("resync")
	j.RequireMirrored("t")
}

func TestAnEnumLabelThatIsAddedDuringACopyArrives(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	const table = `CREATE TYPE mood AS ENUM ('calm'); CREATE TABLE moods (id int PRIMARY KEY, m mood);`
	j.Source.Exec(table + `INSERT INTO moods VALUES (1, 'calm')`)
	j.Target.Exec(table)
	gate := j.closeGate("moods")
	j.Apply()
	gate.awaitWriter()
	j.Source.Exec(`ALTER TYPE mood ADD VALUE 'keen'`)
	j.Source.Exec(`INSERT INTO moods VALUES (2, 'keen')`)
	gate.open()
	j.AwaitState(report.Streaming)
	j.RequireMirrored("moods")
}
