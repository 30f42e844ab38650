package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

const (
	seededTable = `CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT g, g FROM generate_series(1, 5) g;`
	// seededLog has no key, so a change that arrives twice shows as a second row.
	seededLog = `CREATE TABLE log (v int); ALTER TABLE log REPLICA IDENTITY FULL; INSERT INTO log VALUES (0);`
	// ownersPublication names the publication that a test makes itself.
	ownersPublication = `source: {publication: pub}`
)

// newJobFrom is newJob with its source in a cluster of the test's own.
func newJobFrom(t *testing.T, source *testenv.Cluster) *job {
	t.Helper()
	return newJobOn(t, sharedServer(t), source.SourceDB(t), testenv.TargetDB(t))
}

// startMirror prepares the source, applies the job and waits for its first copy.
func (j *job) startMirror(setUp string, fragments ...string) *job {
	j.t.Helper()
	j.Source.Exec(setUp)
	j.Apply(fragments...)
	j.Wait()
	return j
}

// readAsGuest has the job read its source as a role with nothing but REPLICATION, and returns the owner's view.
func (j *job) readAsGuest() (owner *testenv.Database) {
	owner, j.Source = j.Source, j.Source.NewRole("REPLICATION")
	return owner
}

// pauseReading returns once the job has let go of its slot.
func (j *job) pauseReading() {
	j.t.Helper()
	j.Run("pause")
	j.AwaitState(report.Paused)
	j.Source.Await(`SELECT count(*) = 0 FROM pg_replication_slots WHERE database = current_database() AND active`)
}

// runningAndPaused tests a change to the source twice: under a running job, and behind the back of a paused one.
func runningAndPaused(t *testing.T, test func(t *testing.T, j *job, change func(statements ...string))) {
	t.Helper()
	for name, paused := range map[string]bool{"running": false, "paused": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			test(t, j, func(statements ...string) {
				if paused {
					j.pauseReading()
					defer j.Run("resume")
				}
				for _, statement := range statements {
					j.Source.Exec(statement)
				}
			})
		})
	}
}

// ofSlot reads an expression over the row of pg_replication_slots for the source's one lasting slot.
func (j *job) ofSlot(expression string) string {
	j.t.Helper()
	return j.Source.Value(slotSQL(expression))
}

func slotSQL(expression string) string {
	return "SELECT " + expression + " FROM pg_replication_slots WHERE database = current_database() AND NOT temporary"
}

func (j *job) slotsAndPublications() []string {
	j.t.Helper()
	return j.Source.Rows(`SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
		UNION ALL SELECT pubname FROM pg_publication ORDER BY 1`)
}

func (j *job) targetTables() []string {
	j.t.Helper()
	return j.Target.Rows(`SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`)
}

func (j *job) sourceIsAtLeast(major int) bool {
	j.t.Helper()
	return j.Source.Value(`SELECT current_setting('server_version_num')::int >= $1`, major*1_00_00) == "t"
}

// preflight is what a dry run finds, less the checks that pass.
func (j *job) preflight(fragments ...string) (findings []report.Check) {
	j.t.Helper()
	output := j.Server.Apply(j.t, j.Documents(fragments...), "--dry-run", "-o", "json")
	var applied report.Applied
	require.NoError(j.t, json.Unmarshal([]byte(output.Stdout), &applied), output.Output())
	for _, result := range applied.Results {
		findings = append(findings, result.AllChecks()...)
	}
	return slices.DeleteFunc(findings, func(check report.Check) bool { return check.Outcome == report.Pass })
}

// requireFinding returns the fix of the named check, which must have the outcome and mention the cause.
func (j *job) requireFinding(name string, outcome report.Outcome, cause string, fragments ...string) (fix string) {
	j.t.Helper()
	findings := j.preflight(fragments...)
	at := slices.IndexFunc(findings, func(check report.Check) bool { return check.Name == name })
	require.GreaterOrEqual(j.t, at, 0, "no finding on %s: %+v", name, findings)
	require.Equal(j.t, outcome, findings[at].Outcome, findings[at].Message)
	require.Contains(j.t, findings[at].Message, cause)
	if outcome == report.Fail {
		require.Contains(j.t, j.TryApply(fragments...).Fails(j.t), cause)
	}
	return findings[at].Fix
}

func (j *job) requireNoFinding(name string, fragments ...string) {
	j.t.Helper()
	for _, check := range j.preflight(fragments...) {
		require.NotEqual(j.t, name, check.Name, check.Message)
	}
}

// pasteFix runs a fix word for word, a line at a time as psql would.
func pasteFix(db *testenv.Database, fix string) {
	for line := range strings.Lines(fix) {
		db.Exec(line)
	}
}

// openTx is a transaction that stays open while the test goes on.
type openTx struct {
	t    *testing.T
	conn *pgx.Conn
}

func beginTx(t *testing.T, db *testenv.Database, sql string) openTx {
	t.Helper()
	tx := openTx{t: t, conn: db.Connect()}
	tx.exec("BEGIN; " + sql)
	return tx
}

func (tx openTx) exec(sql string) {
	tx.t.Helper()
	_, err := tx.conn.Exec(tx.t.Context(), sql)
	require.NoError(tx.t, err, sql)
}

func (tx openTx) commit() { tx.exec("COMMIT") }

func (tx openTx) pid() string { return strconv.Itoa(int(tx.conn.PgConn().PID())) }

// writeGate holds up every statement that writes to one table of the target, and counts them in the sequence arrivals.
type writeGate struct {
	target *testenv.Database
	holder openTx
}

func (j *job) closeGate(table string) writeGate {
	j.t.Helper()
	j.Target.Exec(fmt.Sprintf(`
		CREATE SEQUENCE arrivals;
		CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS $$
			BEGIN PERFORM nextval('public.arrivals'), pg_advisory_xact_lock_shared(1); RETURN NULL; END $$;
		CREATE TRIGGER gate BEFORE INSERT OR UPDATE OR DELETE ON %s EXECUTE FUNCTION gate()`, table))
	return writeGate{target: j.Target, holder: beginTx(j.t, j.Target, `SELECT pg_advisory_xact_lock(1)`)}
}

func (g writeGate) awaitWriter() {
	g.target.Await(`SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`)
}

func (g writeGate) open() { g.holder.commit() }

func (j *job) awaitNote(mentioning string) {
	j.t.Helper()
	j.AwaitStatus("a note on "+mentioning, func(status report.Status) bool { return strings.Contains(status.Note, mentioning) })
}
