package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

const walEndSQL = `SELECT pg_current_wal_insert_lsn()`

// floodSQL writes more than the job's queue and the sockets hold, in few rows and little WAL.
const floodSQL = `INSERT INTO flood SELECT g, repeat('x', 100000) FROM generate_series(1, 400) g`

const floodTable = `CREATE TABLE flood (id int PRIMARY KEY, pad text);`

func TestABlockedTargetKeepsItsSenderAndAcknowledgesNothing(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--database-url", testenv.TargetDB(t).URL)
	j := newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t))
	j.startMirror(seededLog + floodTable + `ALTER ROLE current_user SET wal_sender_timeout = '1s'`)
	gate, sender := j.closeGate("log"), j.ofSlot("active_pid")
	unstored := j.Source.Value(`INSERT INTO log VALUES (1) RETURNING pg_current_wal_insert_lsn()`)
	gate.awaitWriter()
	j.Source.Exec(floodSQL)

	// The full size outlasts the timeout that Tailrace sets for itself, too.
	later := j.Source.Value(`SELECT now() + $1::interval`, testenv.Size("2s", "70s"))
	j.Source.Admin().Await(`SELECT reply_time > $2 FROM pg_stat_replication WHERE pid = $1`, sender, later)
	assert.Equal(t, "t", j.Source.Value(slotSQL("confirmed_flush_lsn <= $1"), unstored))
	s.Kill()
	gate.open()
	s.Start(t)
	j.RequireMirrored("log", "flood")
}

func TestWhatIsAcknowledgedIsDurableWhateverTheTargetsDefault(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Target.Exec(`ALTER ROLE current_user SET synchronous_commit = off;
		CREATE TABLE t (id int PRIMARY KEY, v int, durability text DEFAULT current_setting('synchronous_commit'))`)
	j.startMirror(seededTable)
	j.Source.Exec(`INSERT INTO t VALUES (6, 6)`)
	j.RequireMirrored("t")
	assert.Equal(t, "on", j.Target.Value(`SELECT durability FROM t WHERE id = 6`))
}

func TestTransactionsArriveOnceInTheOrderOfTheirCommits(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t, "autovacuum=off")

	t.Run("a row that was written first and committed last", func(t *testing.T) {
		j := newJobFrom(t, cluster).startMirror(seededLog)
		slow := beginTx(t, j.Source, `INSERT INTO log VALUES (1)`)
		j.Source.Exec(`INSERT INTO log VALUES (2)`)
		j.RequireMirrored("log")
		j.pauseReading()
		_, err := slow.conn.PgConn().CopyFrom(t.Context(), strings.NewReader("3\n3\n3\n"), `COPY log FROM STDIN`)
		require.NoError(t, err)
		slow.commit()
		j.Run("resume")
		j.RequireMirrored("log")
	})

	t.Run("a restart between two commits that touch", func(t *testing.T) {
		j := newJobFrom(t, cluster).startMirror(seededLog)
		testenv.Await(t, "two commits with no WAL between them", func() bool {
			first, second := beginTx(t, j.Source, `INSERT INTO log VALUES (1)`), beginTx(t, j.Source, `INSERT INTO log VALUES (2)`)
			first.commit()
			end := j.Source.Value(walEndSQL)
			// The wait command would write to the WAL.
			j.Target.Await(`SELECT count(*) = $1 FROM log`, j.Source.Value(`SELECT count(*) FROM log`))
			j.pauseReading()
			touching := end == j.Source.Value(walEndSQL)
			second.commit()
			j.Run("resume")
			j.RequireMirrored("log")
			return touching
		})
	})

	t.Run("a slot that a crash moves backwards", func(t *testing.T) {
		j := newJobFrom(t, cluster).startMirror(seededLog)
		testenv.Await(t, "the slot to forget an acknowledgement", func() bool {
			written := j.Source.Value(`INSERT INTO log VALUES (1) RETURNING pg_current_wal_insert_lsn()`)
			j.Source.Await(slotSQL("confirmed_flush_lsn > $1"), written)
			j.pauseReading()
			cluster.Crash()
			cluster.Start(t)
			forgot := j.Source.Value(slotSQL("confirmed_flush_lsn <= $1"), written) == "t"
			j.Source.Exec(`INSERT INTO log VALUES (2)`)
			j.Run("resume")
			j.RequireMirrored("log")
			return forgot
		})
	})
}

func TestAQuietJobsSlotAdvancesAndItsSourceCanShutDown(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t)
	j := newJobFrom(t, cluster).startMirror(seededTable)
	busy := cluster.NewDB(t)
	busy.Exec(seededTable)
	end := busy.Value(`SELECT pg_current_wal_lsn()`)
	j.Source.Await(slotSQL("confirmed_flush_lsn >= $1"), end)
	// The server frees WAL only up to a record that a checkpoint, or its own clock, writes.
	testenv.Await(t, "the WAL to be freed", func() bool {
		busy.Admin().Exec(`CHECKPOINT`)
		return j.Source.Value(slotSQL("restart_lsn >= $1"), end) == "t"
	})

	busy.Exec(`UPDATE t SET v = 0`)
	cluster.Stop()
	assert.NotContains(t, cluster.Log(t), "immediate shutdown", "the server had to be forced down")
	j.AwaitState(report.Retrying)
	cluster.Start(t)
	j.Source.Exec(`DELETE FROM t WHERE id = 1`)
	j.RequireMirrored("t")
}

func TestAJobGoesOnByItselfAfterACrashOfEitherEnd(t *testing.T) {
	t.Parallel()
	source, target := testenv.NewCluster(t), testenv.NewCluster(t)
	j := newJobOn(t, sharedServer(t), source.SourceDB(t), target.NewDB(t)).startMirror(seededLog)
	for _, cluster := range []*testenv.Cluster{source, target} {
		j.Source.Exec(`INSERT INTO log VALUES (1)`)
		cluster.Crash()
		if cluster == target {
			j.Source.Exec(`INSERT INTO log VALUES (2)`)
		}
		assert.NotEmpty(t, j.AwaitState(report.Retrying).Error)
		cluster.Start(t)
		j.Source.Exec(`INSERT INTO log VALUES (3)`)
		j.RequireMirrored("log")
		assert.Empty(t, j.Status().Error)
	}
}

func TestAHugeValueArrivesAndItsSpillIsReported(t *testing.T) {
	t.Parallel()
	j := newJobFrom(t, testenv.NewCluster(t, "logical_decoding_work_mem=64kB"))
	const insert, digests = `INSERT INTO big VALUES ($1, repeat(md5($1::text), $2::int / 32))`, `SELECT id, md5(v) FROM big ORDER BY id`
	size := testenv.Size(20, 100) << 20
	j.Source.Exec(`CREATE TABLE big (id int PRIMARY KEY, v text); ALTER TABLE big ALTER v SET STORAGE EXTERNAL`)
	j.Source.Exec(insert, 1, size)
	j.Apply()
	j.Wait()
	j.Source.Exec(insert, 2, size)
	j.Wait()
	require.Len(t, j.Target.Rows(digests), 2)
	assert.Equal(t, j.Source.Rows(digests), j.Target.Rows(digests))
	j.AwaitStatus("the spill", func(status report.Status) bool { return status.Slot.SpilledBytes >= int64(size) })
}

func TestAFrozenWorkerCannotWriteAfterItsJobWasTakenOver(t *testing.T) {
	t.Parallel()
	store := testenv.TargetDB(t)
	s := newServer(t, "--database-url", store.URL, "--no-workers")
	stale := s.newWorker(t, store)
	j := newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t)).startMirror(seededTable + seededLog + floodTable)
	gate := j.closeGate("t")
	j.Source.Exec(`UPDATE t SET v = 100 WHERE id = 1; INSERT INTO log VALUES (1)`)
	gate.awaitWriter()
	stale.Freeze(t)
	j.Source.Exec(floodSQL)
	j.Source.Admin().Await(`SELECT wait_event = 'WalSenderWriteData' FROM pg_stat_activity WHERE pid = $1`, j.ofSlot("active_pid"))
	gate.open()

	successor := s.newWorker(t, store)
	j.Source.Exec(`UPDATE t SET v = 200 WHERE id = 1`)
	j.RequireMirrored("t", "log", "flood")
	stale.Thaw(t)
	j.RequireMirrored("t", "log")

	// Once the job is back with the thawed worker, that has done all that it was going to.
	successor.Stop(t)
	j.Source.Exec(`INSERT INTO log VALUES (2)`)
	j.RequireMirrored("t", "log")
}
