package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

const (
	missedChanges = `DELETE FROM t WHERE id = 1; UPDATE t SET v = 0 WHERE id = 2; INSERT INTO t VALUES (6, 6)`
	smallCap      = `source: {max_retained_wal: 40MB}`
)

// skipWAL moves the server's log on by four segments of 16 MB.
func skipWAL(db *testenv.Database) {
	for range 4 {
		db.Admin().Exec(`SELECT pg_logical_emit_message(true, 'test', ''), pg_switch_wal()`)
	}
}

// requireStopUntilResync expects a job that may have missed changes to t to say so, and not to go on by a resume.
func (j *job) requireStopUntilResync(cause string) {
	j.t.Helper()
	status := j.AwaitState(report.NeedsAttention)
	require.Contains(j.t, status.Error, cause)
	require.Contains(j.t, status.Fix, "Resync")
	j.Source.Exec(`INSERT INTO t VALUES (100, 100)`)
	j.Run("resume")
	require.Contains(j.t, j.Try("wait").Fails(j.t), cause)
	require.Empty(j.t, j.Target.Rows(`SELECT * FROM t WHERE id = 100`))
	j.Run("resync")
	j.RequireMirrored("t")
	j.Source.Exec(`DELETE FROM t WHERE id = 100`)
	j.RequireMirrored("t")
}

func TestALostSlotStopsTheJobUntilAResync(t *testing.T) {
	t.Parallel()
	const drop = `SELECT pg_drop_replication_slot($1)`
	for name, loss := range map[string]struct {
		steps []string
		cause string
	}{
		"dropped":    {[]string{drop}, "is gone"},
		"made again": {[]string{drop, `SELECT pg_create_logical_replication_slot($1, 'pgoutput')`}, "ahead of the target"},
		"advanced":   {[]string{`SELECT pg_replication_slot_advance($1, pg_current_wal_lsn())`}, "ahead of the target"},
		"physical":   {[]string{drop, `SELECT pg_create_physical_replication_slot($1)`}, "another kind"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t).startMirror(seededTable)
			j.pauseReading()
			j.Source.Exec(missedChanges)
			slot := j.ofSlot("slot_name")
			for _, step := range loss.steps {
				j.Source.Exec(step, slot)
			}
			j.Run("resume")
			j.requireStopUntilResync(loss.cause)
		})
	}
}

func TestATargetRestoredFromABackupStopsTheJobUntilAResync(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable)
	admin := testenv.TargetDB(t).Admin()
	j.pauseReading()
	admin.Exec(fmt.Sprintf(`CREATE DATABASE %s_backup TEMPLATE %[1]s OWNER %s`, j.Target.Name, j.Target.Role))
	j.Run("resume")
	written := j.Source.Value(`DELETE FROM t WHERE id = 1 RETURNING pg_current_wal_insert_lsn()`)
	j.Source.Await(slotSQL("confirmed_flush_lsn > $1"), written)
	j.pauseReading()
	admin.Exec(fmt.Sprintf(`DROP DATABASE %s WITH (FORCE)`, j.Target.Name))
	admin.Exec(fmt.Sprintf(`ALTER DATABASE %s_backup RENAME TO %[1]s`, j.Target.Name))
	j.Run("resume")
	j.requireStopUntilResync("restored from a backup")
}

func TestASlotThatTheSourceInvalidatesStopsTheJobUntilAResync(t *testing.T) {
	t.Parallel()
	j := newJobFrom(t, testenv.NewCluster(t, "max_slot_wal_keep_size=32MB")).startMirror(seededTable)
	j.pauseReading()
	j.Source.Exec(missedChanges)
	skipWAL(j.Source)
	j.Source.Admin().Exec(`CHECKPOINT`)
	j.Run("resume")
	j.requireStopUntilResync("max_slot_wal_keep_size")
}

func TestRetainedWALIsCappedAndTheMirrorCopiesAgain(t *testing.T) {
	t.Parallel()
	source := testenv.NewCluster(t)
	requireDropped := func(j *job) {
		j.t.Helper()
		skipWAL(j.Source)
		j.awaitNote("max_retained_wal")
		assert.Regexp(j.t, `dropping the replication slot.*`+j.Name, j.Server.Log())
		j.Source.Exec(missedChanges)
	}

	t.Run("running", func(t *testing.T) {
		j := newJobFrom(t, source).startMirror(seededTable, smallCap)
		gate := j.closeGate("t")
		held := j.Source.Value(`UPDATE t SET v = 30 WHERE id = 3 RETURNING pg_current_wal_insert_lsn()`)
		gate.awaitWriter()
		requireDropped(j)
		assert.Equal(t, "0", j.Source.Value(`SELECT count(*) FROM pg_replication_slots WHERE restart_lsn <= $1`, held))
		gate.open()
		j.RequireMirrored("t")
	})

	t.Run("paused", func(t *testing.T) {
		j := newJobFrom(t, source).startMirror(seededTable, smallCap)
		j.pauseReading()
		requireDropped(j)
		assert.Empty(t, j.Source.Rows(slotSQL("slot_name")))
		assert.Equal(t, report.Paused, j.Status().State)
		j.Run("resume")
		j.RequireMirrored("t")
	})

	t.Run("with the target down", func(t *testing.T) {
		target := testenv.NewCluster(t)
		j := newJobOn(t, sharedServer(t), source.SourceDB(t), target.NewDB(t)).startMirror(seededTable, smallCap)
		target.Stop()
		requireDropped(j)
		assert.Empty(t, j.Source.Rows(slotSQL("slot_name")))
		target.Start(t)
		j.RequireMirrored("t")
	})
}

func TestReleaseSlotFreesTheSourceEvenWithTheTargetDown(t *testing.T) {
	t.Parallel()
	target := testenv.NewCluster(t)
	j := newJobOn(t, sharedServer(t), testenv.SourceDB(t), target.NewDB(t)).startMirror(seededTable)
	target.Stop()
	j.Run("release-slot")
	assert.Empty(t, j.Source.Rows(slotSQL("slot_name")))
	assert.Equal(t, report.Paused, j.Status().State)
	j.Source.Exec(missedChanges)
	target.Start(t)
	j.Run("resume")
	j.RequireMirrored("t")
}

func TestAPausedJobSaysHowMuchWALItKeeps(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable)
	assert.Contains(t, j.Run("pause"), "keeps WAL")
	j.Source.Exec(`SELECT pg_logical_emit_message(true, 'test', repeat('x', 1000000))`)
	status := j.AwaitStatus("the retained WAL", func(status report.Status) bool {
		return status.Slot != nil && !status.Slot.Active && status.Slot.RetainedWALBytes > 1_000_000
	})
	assert.Equal(t, j.ofSlot("slot_name"), status.Slot.Name)
	assert.Contains(t, status.Slot.HeldBy, "not reading")
	assert.Positive(t, status.Slot.MaxRetainedBytes)
}

func TestDeletingAJobRemovesWhatItMadeAndNothingElse(t *testing.T) {
	t.Parallel()
	const theirs = `CREATE PUBLICATION pub FOR TABLE t; CREATE SCHEMA kept; CREATE TABLE kept.beat (at timestamptz);`
	const relations = `SELECT nspname, relname FROM pg_namespace n LEFT JOIN pg_class ON relnamespace = n.oid ORDER BY 1, 2`
	for name, source := range map[string]string{
		"its own publications and schema":   `source: {heartbeat_table: ops.beat}`,
		"its own table in their schema":     `source: {heartbeat_table: kept.ours}`,
		"their publication and their table": `source: {heartbeat_table: kept.beat, publication: pub}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			j.Source.Exec(seededTable + theirs)
			j.Source.Exec(`SELECT pg_create_logical_replication_slot('tailrace_' || current_database(), 'pgoutput')`)
			before := append(j.slotsAndPublications(), j.Source.Rows(relations)...)
			j.Apply(source)
			j.Wait()
			j.Source.Await(`SELECT count(*) > 0 FROM pg_stat_user_tables WHERE schemaname <> 'public' AND pg_relation_size(relid) > 0`)
			j.Run("delete job")
			assert.Equal(t, before, append(j.slotsAndPublications(), j.Source.Rows(relations)...))
			j.Compare(comparison{Table: "t"})
		})
	}
}
