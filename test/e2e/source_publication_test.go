package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/internal/report"
)

// partedTable has a partition whose columns are in an order of their own.
const partedTable = `
	CREATE TABLE e (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
	CREATE TABLE e1 PARTITION OF e FOR VALUES FROM (0) TO (100);
	CREATE TABLE e2 (v int, id int NOT NULL); ALTER TABLE e ATTACH PARTITION e2 FOR VALUES FROM (100) TO (200);
	INSERT INTO e VALUES (1, 10), (2, 20), (101, 30), (102, 40);`

func TestPartitionsArriveAsOneTable(t *testing.T) {
	t.Parallel()
	for name, publication := range map[string]string{
		"our publication":         "",
		"by leaf":                 `FOR TABLE e`,
		"by the root":             `FOR TABLE e WITH (publish_via_partition_root)`,
		"all tables, by leaf":     `FOR ALL TABLES`,
		"all tables, by the root": `FOR ALL TABLES WITH (publish_via_partition_root)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			owner, source := j.Source, `{}`
			owner.Exec(partedTable)
			if publication != "" {
				j.readAsGuest()
				owner.Admin().Exec(`CREATE PUBLICATION pub ` + publication + `; GRANT SELECT ON e TO ` + j.Source.Role)
				source = ownersPublication
			}
			j.Apply(source)
			j.RequireMirrored("e")
			owner.Exec(`UPDATE e SET v = v + 1; UPDATE e SET id = 150 WHERE id = 1; DELETE FROM e WHERE id = 101`)
			j.RequireMirrored("e")
			assert.EqualValues(t, 4, j.Status().Tables[0].Updates, "the changes came by a copy, not by the stream")
			for _, change := range []string{
				`CREATE TABLE e3 PARTITION OF e FOR VALUES FROM (200) TO (300); INSERT INTO e VALUES (201, 1), (202, 2)`,
				`DELETE FROM e WHERE id = 201`,
				`TRUNCATE e2`,
				`ALTER TABLE e DETACH PARTITION e1; UPDATE e1 SET v = 0; ALTER TABLE e ATTACH PARTITION e1 FOR VALUES FROM (0) TO (100)`,
			} {
				owner.Exec(change)
				j.RequireMirrored("e")
			}
			assert.Equal(t, []string{"e"}, j.targetTables())
		})
	}
}

func TestAPublicationThatIsMadeAgainStopsTheJobUntilAResync(t *testing.T) {
	t.Parallel()
	for name, source := range map[string]string{"ours": `{}`, "theirs": ownersPublication} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runningAndPaused(t, func(_ *testing.T, j *job, change func(...string)) {
				j.startMirror(seededTable+`CREATE PUBLICATION pub FOR TABLE t`, source)
				publication := j.publicationInUse()
				change(`DROP PUBLICATION `+publication, missedChanges, `CREATE PUBLICATION `+publication+` FOR TABLE t`)
				j.requireStopUntilResync("publication was dropped")
			})
		})
	}
}

// publicationInUse prefers the job's own publication to the owner's.
func (j *job) publicationInUse() string {
	j.t.Helper()
	return j.Source.Value(`SELECT pubname FROM pg_publication WHERE pubupdate ORDER BY pubname = 'pub' LIMIT 1`)
}

func TestChangesThatAPublicationHidForAWhileAreMadeUp(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string][2]string{
		"the table":  {`DROP TABLE t`, `ADD TABLE t`},
		"operations": {`SET (publish = 'insert')`, `SET (publish = 'insert, update, delete, truncate')`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t).startMirror(seededTable+`CREATE PUBLICATION pub FOR TABLE t`, ownersPublication)
			j.pauseReading()
			for _, statement := range []string{`ALTER PUBLICATION pub ` + edit[0], missedChanges, `ALTER PUBLICATION pub ` + edit[1]} {
				j.Source.Exec(statement)
			}
			j.Run("resume")
			j.RequireMirrored("t")
		})
	}
}

func TestChangesThatWereMadeOutOfAWidePublicationsSightAreMadeUp(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(seededTable + `CREATE SCHEMA aside`)
	scope, changes := `ALL TABLES`, []string{`ALTER TABLE t SET UNLOGGED;` + missedChanges + `; ALTER TABLE t SET LOGGED`}
	if j.sourceIsAtLeast(15) {
		scope = `TABLES IN SCHEMA public`
		changes = append(changes, `ALTER TABLE t SET SCHEMA aside; UPDATE aside.t SET v = -1; ALTER TABLE aside.t SET SCHEMA public`)
	}
	j.Source.Admin().Exec(`CREATE PUBLICATION pub FOR ` + scope)
	j.Apply(ownersPublication)
	j.Wait()
	for _, change := range changes {
		j.Source.Exec(change)
		j.RequireMirrored("t")
	}
}

func TestAPublicationThatComesToHideOperationsSetsItsTablesAside(t *testing.T) {
	t.Parallel()
	for name, source := range map[string]string{"ours": `{}`, "theirs": ownersPublication} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t).startMirror(seededTable+`CREATE PUBLICATION pub FOR TABLE t`, source)
			j.Source.Exec(fmt.Sprintf(`ALTER PUBLICATION %s SET (publish = 'insert')`, j.publicationInUse()))
			j.Source.Exec(missedChanges)
			assert.Contains(t, j.Try("wait").Fails(t), "leaves out some operations")
			pasteFix(j.Source, j.AwaitState(report.NeedsAttention).Fix)
			j.RequireMirrored("t")
		})
	}
}

func TestAPublicationThatDisagreesWithTheCopyIsRefusedAndItsFixWorks(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(seededTable)
	causes := map[string]string{
		`other`: "no publication named",
		`pub`:   "is not in the publication",
		`pub FOR TABLE t WITH (publish = 'insert')`: "leaves out some operations",
	}
	if j.sourceIsAtLeast(15) {
		causes[`pub FOR TABLE t WHERE (id > 3)`] = "row filter"
	}
	for publication, cause := range causes {
		j.Source.Exec(`DROP PUBLICATION IF EXISTS pub; CREATE PUBLICATION ` + publication)
		pasteFix(j.Source, j.requireFinding("publication", report.Fail, cause, ownersPublication))
		j.requireNoFinding("publication", ownersPublication)
	}
	j.Apply(ownersPublication)
	j.RequireMirrored("t")
}

func TestTheFixThatPublishesAKeylessTableLeavesItWritable(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	const source = `source: {publication: pub, keyless: insert_only}`
	j.Source.Exec(`CREATE TABLE k (v int, g int GENERATED ALWAYS AS (v) STORED); INSERT INTO k VALUES (1); CREATE PUBLICATION pub`)
	j.startMirror(j.requireFinding("publication", report.Fail, "is not in the publication", source), source)
	j.Source.Exec(`UPDATE k SET v = 2`)
	j.RequireMirrored("k")
}

func TestAReadOnlyRoleNeedsOnlyTheColumnsThatAreSent(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	owner := j.readAsGuest()
	// Before column lists, only an exclusion could leave a column out.
	list, source := "", `source: {publication: pub, exclude_columns: [public.users.pin]}`
	if j.sourceIsAtLeast(15) {
		list, source = "(id, name)", ownersPublication
	}
	owner.Exec(fmt.Sprintf(`CREATE TABLE users (id int PRIMARY KEY, pin int, name text); INSERT INTO users VALUES (1, 1234, 'a');
		CREATE PUBLICATION pub FOR TABLE users %s; GRANT SELECT (id, name) ON users TO %s`, list, j.Source.Role))
	owner.Admin().Exec(`ALTER ROLE ` + j.Source.Role + ` SET default_transaction_read_only = on`)
	j.Apply(source)
	j.Wait()
	owner.Exec(`INSERT INTO users VALUES (2, 5678, 'b'); UPDATE users SET name = 'c' WHERE id = 1`)
	j.Wait()
	j.Compare(comparison{Table: "users", Without: []string{"pin"}})
	j.Run("verify")
	j.Run("delete job")
	assert.Equal(t, []string{"pub"}, j.slotsAndPublications())
}
