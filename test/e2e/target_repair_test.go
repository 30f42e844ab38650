package e2e

import (
	"fmt"
	"maps"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

// busyTables and busyWrites keep the number of rows constant while hot rows, keys and keyless rows all change.
const (
	busyTables = `
		CREATE TABLE stock (id int PRIMARY KEY, v int); CREATE TABLE tally (bucket int, v int); CREATE TABLE beat (id serial PRIMARY KEY);
		INSERT INTO stock SELECT g, 0 FROM generate_series(1, %d) g; INSERT INTO tally SELECT g %% 10, 0 FROM generate_series(1, 100) g`
	busyWrites = `
		UPDATE stock SET v = v + 1 WHERE id <= 3; UPDATE stock SET id = id + 1 WHERE id = (SELECT max(id) FROM stock);
		UPDATE tally SET v = v + 1 WHERE ctid = (SELECT ctid FROM tally ORDER BY random() LIMIT 1); INSERT INTO beat DEFAULT VALUES`
)

func TestResyncRepairsTablesUnderReadersAndWriters(t *testing.T) {
	t.Parallel()
	rows := testenv.Size(5_000, 1_000_000)
	j := newJob(t)
	j.Source.Exec(fmt.Sprintf(busyTables, rows))
	j.Apply(`source: {keyless: full_identity}`)
	j.Wait()
	guest := j.Target.NewRole("")
	j.Target.Exec(`CREATE VIEW stocked AS SELECT count(*) FROM stock; GRANT SELECT ON stocked, stock, tally TO ` + guest.Role)
	damage := `UPDATE stock SET v = -1 WHERE id BETWEEN 10 AND 20; UPDATE stock SET id = -id WHERE id BETWEEN 30 AND 40`
	j.Target.Exec(damage)

	early, err := guest.Connect().BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	require.NoError(t, err)
	_, err = early.Exec(t.Context(), "SELECT")
	require.NoError(t, err)
	writer := startRepeating(t, j.Source, busyWrites)
	reader := startRepeating(t, guest, fmt.Sprintf(
		`DO $$ BEGIN ASSERT (TABLE stocked) = %d AND (SELECT count(*) FROM tally WHERE bucket >= 0) = 100; END $$`, rows))

	t.Log("a locked row holds up the merge, and the other tables go on")
	locker, err := j.Target.Connect().Begin(t.Context())
	require.NoError(t, err)
	_, err = locker.Exec(t.Context(), "SELECT FROM stock WHERE id = 10 FOR UPDATE")
	require.NoError(t, err)
	j.Run("resync", "public.stock")
	j.Target.Admin().Await(`SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`)
	writer.awaitMore()
	j.Target.Await(`SELECT max(id) >= $1::int FROM beat`, j.Source.Value(`SELECT max(id) FROM beat`))
	require.Equal(t, map[string]report.State{"public.stock": report.Copying, "public.tally": report.Streaming, "public.beat": report.Streaming},
		tableStates(j.Status()))
	require.NoError(t, locker.Rollback(t.Context()))
	j.Wait()
	require.Equal(t, "0", j.Target.Value(`SELECT count(*) FROM stock WHERE id < 0 OR v < 0`))

	t.Log("the whole job")
	j.Target.Exec(damage + `; INSERT INTO tally VALUES (-1, 0), (-1, 0)`)
	j.Run("resync")
	j.Wait()
	writer.stop()
	reader.stop()
	j.RequireMirrored("stock", "tally", "beat")

	var seen, damaged int
	require.NoError(t, early.QueryRow(t.Context(), "SELECT count(*), count(*) FILTER (WHERE v < 0) FROM stock").Scan(&seen, &damaged))
	require.Equal(t, []int{rows, 11}, []int{seen, damaged}, "an older snapshot still has the table as it was")
	require.Equal(t, []string{"checkpoints", "claims", "table_states"},
		j.Target.Rows(`SELECT tablename FROM pg_tables WHERE schemaname = 'tailrace' ORDER BY 1`))
}

func TestAFailingTableIsSetAsideUntilResume(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-private"
	j, bystander := newJob(t), newJob(t)
	bystander.Source.Exec(`CREATE TABLE t (id int PRIMARY KEY)`)
	bystander.Apply()
	failing := []string{"checked", "deferred", "emptied", "parsed", "raised", "asserted"}
	want := map[string]report.State{"public.sound": report.Streaming}
	var create, change string
	for _, table := range append(failing, "sound") {
		create += fmt.Sprintf(`CREATE TABLE %s (id int PRIMARY KEY, s text); INSERT INTO %[1]s VALUES (1, '1'), (2, '2');`, table)
		change += fmt.Sprintf(`UPDATE %s SET s = '%s';`, table, secret)
	}
	for _, table := range failing {
		want["public."+table] = report.NeedsAttention
	}
	j.Source.Exec(create)
	j.Apply()
	j.Wait()
	j.Target.Exec(`
		ALTER TABLE checked ADD CONSTRAINT obstacle CHECK (length(s) < 5); ALTER TABLE parsed ADD CONSTRAINT obstacle CHECK (s::int > 0);
		ALTER TABLE deferred ADD CONSTRAINT obstacle UNIQUE (s) DEFERRABLE; DELETE FROM emptied;
		CREATE FUNCTION object() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ASSERT TG_TABLE_NAME = 'raised', NEW.s; RAISE 'no %', NEW.s; END $$;
		CREATE TRIGGER obstacle BEFORE UPDATE ON raised FOR EACH ROW EXECUTE FUNCTION object();
		CREATE TRIGGER obstacle BEFORE UPDATE ON asserted FOR EACH ROW EXECUTE FUNCTION object()`)
	j.Source.Exec(change)
	j.AwaitStatus("every failing table to be set aside", func(s report.Status) bool { return maps.Equal(want, tableStates(s)) })

	j.Source.Exec(`INSERT INTO sound VALUES (3); INSERT INTO checked VALUES (3)`)
	j.Target.Await(`SELECT count(*) = 3 FROM sound`)
	j.Compare(comparison{Table: "sound"})
	bystander.Source.Exec(`INSERT INTO t VALUES (1)`)
	bystander.RequireMirrored("t")
	require.Equal(t, report.NeedsAttention, j.Status().State)
	told := j.Try("wait").Fails(t) + j.Run("status") + j.Run("status", "-o", "json") + j.Server.Log() +
		fmt.Sprint(j.Target.Rows(`TABLE tailrace.table_states`))
	require.Contains(t, told, "obstacle")
	require.NotContains(t, told, secret)

	j.Target.Exec(`
		ALTER TABLE checked DROP CONSTRAINT obstacle; ALTER TABLE parsed DROP CONSTRAINT obstacle;
		ALTER TABLE deferred DROP CONSTRAINT obstacle; DROP FUNCTION object CASCADE`)
	j.Run("resume")
	j.RequireMirrored("sound", failing...)
	require.Equal(t, report.Streaming, j.Status().State)
}

func TestADroppedTargetTableIsMadeAgain(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)`)
	j.Apply()
	j.Wait()
	j.Target.Exec(`DROP TABLE t`)
	j.Source.Exec(`INSERT INTO t VALUES (2)`)
	j.RequireMirrored("t")
}
