package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/internal/report"
)

const publicHeartbeat = `source: {heartbeat_table: public.beat}`

func TestAMissingHeartbeatTableIsMadeAndNotReplicated(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable, publicHeartbeat)
	j.Source.Await(`SELECT to_regclass('beat') IS NOT NULL`)
	j.Source.Await(`SELECT count(*) = 1 FROM beat`)
	j.RequireMirrored("t")
	assert.Equal(t, []string{"t"}, j.targetTables())
}

func TestAnExistingHeartbeatTableHasItsRowUpdated(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable+`CREATE TABLE beat (name text PRIMARY KEY, ts timestamp);
		INSERT INTO beat VALUES ('theirs', '2001-01-01')`, publicHeartbeat)
	j.Source.Await(`SELECT name = 'theirs' AND ts > '2002-01-01' FROM beat`)
}

func TestATableOfRealDataIsRefusedAsAHeartbeat(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(seededTable + `CREATE TABLE beat (id int PRIMARY KEY, at timestamptz); INSERT INTO beat VALUES (1), (2)`)
	j.requireFinding("heartbeat", report.Fail, "not a heartbeat table", publicHeartbeat)
	assert.Equal(t, []string{"1|NULL", "2|NULL"}, j.Source.Rows(`SELECT * FROM beat ORDER BY id`))
}

func TestAHeartbeatThatTheRoleCannotWriteIsRefusedAndItsFixWorks(t *testing.T) {
	t.Parallel()
	for cause, existing := range map[string]string{
		"may not create it": "",
		"cannot be written": `CREATE SCHEMA ops; CREATE TABLE ops.beat (at timestamptz)`,
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			const source = `source: {publication: pub, heartbeat_table: ops.beat}`
			j := newJob(t)
			owner := j.readAsGuest()
			owner.Exec(seededTable + `CREATE PUBLICATION pub FOR TABLE t; GRANT SELECT ON t TO PUBLIC;` + existing)
			pasteFix(owner, j.requireFinding("heartbeat", report.Fail, cause, source))
			j.Apply(source)
			owner.Await(`SELECT count(*) = 1 FROM ops.beat`)
		})
	}
}

func TestAHeartbeatThatFailsLaterIsReportedAndStopsNothing(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable+`CREATE TABLE beat (at timestamptz)`, publicHeartbeat)
	j.pauseReading()
	j.Source.Exec(`REVOKE UPDATE ON beat FROM current_user; DELETE FROM t WHERE id = 1`)
	j.Run("resume")
	j.awaitNote("cannot be written")
	j.RequireMirrored("t")
}
