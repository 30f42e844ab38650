package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

func TestEachServerSettingThatPreflightNamesIsFixedByItsSQL(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t, "wal_level=replica", "max_replication_slots=1", "max_wal_senders=0",
		"synchronous_standby_names=*", "synchronous_commit=local")
	j := newJobFrom(t, cluster)
	admin := j.Source.Admin()
	j.Source.Exec(seededTable + `SELECT pg_create_physical_replication_slot('taken')`)

	pasteFix(admin, j.requireFinding("wal_level", report.Fail, "wal_level is replica"))
	pasteFix(admin, j.requireFinding("free slots", report.Fail, "0 of 1"))
	pasteFix(admin, j.requireFinding("replication right", report.Fail, "WAL sender"))
	pasteFix(admin, j.requireFinding("synchronous standby", report.Fail, "any standby"))
	pasteFix(admin, j.requireFinding("max_slot_wal_keep_size", report.Warn, "unlimited"))
	// A test's cluster has its settings on the command line, which outranks ALTER SYSTEM.
	cluster.Restart(t, admin.Rows(`SELECT name || '=' || setting FROM pg_file_settings WHERE sourcefile LIKE '%auto.conf'`)...)

	assert.Empty(t, j.preflight())
	j.Apply()
	j.RequireMirrored("t")
}

func TestEachRightThatPreflightNamesIsGrantedByItsSQL(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	owner, admin := j.Source, j.Source.Admin()
	j.Source = owner.NewRole("")
	owner.Exec(seededTable + partedTable + `CREATE TABLE k (v int); INSERT INTO k VALUES (1); ALTER TABLE t ENABLE ROW LEVEL SECURITY`)
	const keyless, published = `source: {keyless: full_identity}`, `source: {publication: tailrace}`

	pasteFix(admin, j.requireFinding("replication right", report.Fail, j.Source.Role, keyless))
	pasteFix(owner, j.requireFinding("ownership", report.Fail, owner.Role, keyless))
	pasteFix(admin, j.requireFinding("row-level security", report.Fail, "public.t", keyless, published))
	for _, table := range []string{"public.e", "public.k", "public.t"} {
		pasteFix(owner, j.requireFinding("read rights", report.Fail, table, keyless, published))
	}
	fix := j.requireFinding("default privileges", report.Warn, "created later", keyless, published)
	assert.Contains(t, j.Apply(keyless, published), fix, "a warning is shown, and stops nothing")
	j.Wait()

	pasteFix(owner, fix)
	j.requireNoFinding("default privileges", keyless, published)
	owner.Exec(`CREATE TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (1); ALTER PUBLICATION tailrace ADD TABLE later;
		UPDATE k SET v = 2; UPDATE e SET v = 0;` + missedChanges)
	j.RequireMirrored("t", "e", "k", "later")
}

func TestAnOwnerWhoMayNotCreateAPublicationIsGivenTheGrant(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(seededTable + fmt.Sprintf(`REVOKE CREATE ON DATABASE %s FROM current_user`, j.Source.Name))
	j.Source.Exec(j.requireFinding("ownership", report.Fail, "may not create a publication"))
	j.Source.Exec(`ALTER ROLE current_user SET default_transaction_read_only = on`)
	pasteFix(j.Source.Admin(), j.requireFinding("source writes", report.Fail, "are read-only"))
	j.Apply()
	j.RequireMirrored("t")
}

func TestANewTableOfAnotherOwnerWaitsForItsFix(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable)
	admin := j.Source.Admin()
	admin.Exec(`CREATE TABLE theirs (id int PRIMARY KEY); INSERT INTO theirs VALUES (1);
		ALTER TABLE theirs OWNER TO ` + j.Source.NewRole("").Role)
	assert.Contains(t, j.Try("wait").Fails(t), "cannot publish")
	pasteFix(admin, j.AwaitState(report.NeedsAttention).Fix)
	j.RequireMirrored("t", "theirs")
}

func TestAnUnloggedTableIsLeftOutUntilItsFixIsRun(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable + `CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY); INSERT INTO scratch VALUES (1)`)
	assert.Equal(t, []string{"t"}, j.targetTables())
	pasteFix(j.Source, j.requireFinding("unlogged tables", report.Warn, "public.scratch"))
	j.RequireMirrored("t", "scratch")
}
