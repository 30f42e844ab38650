package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/test/testenv"
)

func TestASlotThatWaitsNamesItsBlockerAndLeavesNothingWhenPaused(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t)
	j := newJobFrom(t, cluster)
	j.Source.Exec(seededTable)
	elsewhere := beginTx(t, cluster.NewDB(t), `CREATE TABLE other ()`)
	j.Apply()
	j.awaitNote("process " + elsewhere.pid())

	j.pauseReading()
	j.Source.Await(`SELECT NOT EXISTS (SELECT FROM pg_replication_slots)
		AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'walsender')`)
	elsewhere.commit()
	j.Run("resume")
	j.RequireMirrored("t")
}

func TestTheRolesTimeoutsDoNotEndACopy(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	const table = `CREATE TABLE wide (id int PRIMARY KEY, pad text);`
	// More than the sockets hold, so that the source's statement is still running while the target stands still.
	j.Source.Exec(table + `INSERT INTO wide SELECT g, repeat('x', 100000) FROM generate_series(1, 250) g`)
	j.Target.Exec(table)
	j.Source.Exec(`ALTER ROLE current_user SET statement_timeout = '1s';
		ALTER ROLE current_user SET idle_in_transaction_session_timeout = '1s';
		ALTER ROLE current_user SET idle_session_timeout = '1s'`)
	if j.sourceIsAtLeast(17) {
		j.Source.Exec(`ALTER ROLE current_user SET transaction_timeout = '1s'`)
	}
	gate := j.closeGate("wide")
	j.Apply()
	gate.awaitWriter()
	j.Source.Admin().Await(`SELECT count(*) > 0 FROM pg_stat_activity
		WHERE usename = $1 AND query LIKE '%"wide"%' AND now() - query_start > '2s'`, j.Source.Role)
	gate.open()
	j.RequireMirrored("wide")
	assert.Equal(t, "1", j.Target.Value(`SELECT last_value FROM arrivals`), "the copy had to start again")
}

func TestACopyGivesWayToAMigration(t *testing.T) {
	t.Parallel()
	for name, migration := range map[string]string{
		"that needs the table":   `ALTER TABLE parent ADD c int DEFAULT 7`,
		"that awaits a snapshot": `CREATE INDEX CONCURRENTLY ON child (v)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			gate := j.applyHeldCopy("parent")
			j.Source.Exec(migration)
			gate.open()
			j.RequireMirrored("parent", "child")
		})
	}
}

func TestACopyThatCanNoLongerWatchForWaitersLetsGoOfItsTable(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	gate := j.applyHeldCopy("parent")
	j.endSourceSessions(`query LIKE '%pg_locks%'`)
	j.Source.Exec(`ALTER TABLE parent ADD c int`)
	gate.open()
	j.RequireMirrored("parent", "child")
}

func TestSettingAFullIdentityDoesNotQueueTheApplicationBehindALongReader(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(seededTable + `CREATE TABLE keyless (v int); INSERT INTO keyless VALUES (1)`)
	reader := beginTx(t, j.Source, `SELECT FROM keyless`)
	j.Apply(`source: {keyless: full_identity}`)
	j.awaitNote("waiting for a lock")
	j.Source.Exec(`UPDATE keyless SET v = 2`)
	reader.commit()
	j.RequireMirrored("t", "keyless")
}
