package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

// The child's name sorts first, so that copying by name would break its foreign key.
const linkedTables = `
	CREATE TABLE parent (id int PRIMARY KEY, v int, boss int REFERENCES parent, badge serial UNIQUE);
	CREATE TABLE child (id int PRIMARY KEY, parent int NOT NULL REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE);
	CREATE TABLE line (parent int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE, n int, v int, PRIMARY KEY (parent, n));
	CREATE TABLE audit (id serial PRIMARY KEY, op text);
	CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO audit (op) VALUES (TG_OP); RETURN NULL; END $$;
	CREATE TRIGGER noted AFTER INSERT OR UPDATE OR DELETE ON parent FOR EACH ROW EXECUTE FUNCTION note();`

// exerciseLinkedTables takes tables with foreign keys through a copy, a batch and a resync.
func exerciseLinkedTables(j *job, rules string, tables ...string) {
	j.t.Helper()
	j.Source.Exec(`INSERT INTO parent VALUES (1, 0, 2), (2, 0, NULL), (3, 0, NULL); INSERT INTO child VALUES (1, 1), (2, 2), (3, 3);
		INSERT INTO parent VALUES (6, 0, NULL), (7, 0, 6); INSERT INTO line VALUES (1, 1, 0), (7, 1, 0)`)
	j.Apply(rules)
	j.RequireMirrored("parent", tables...)
	j.inOneBatch(
		`UPDATE child SET parent = 2 WHERE id = 1; INSERT INTO parent VALUES (4, 0, 5), (5, 0, NULL); INSERT INTO child VALUES (4, 4)`,
		`UPDATE parent SET v = 1; DELETE FROM parent WHERE id = 3; INSERT INTO parent VALUES (3, 2, NULL); INSERT INTO child VALUES (5, 3)`,
		`INSERT INTO line VALUES (4, 1, 0), (4, 2, 0); UPDATE parent SET id = 40 WHERE id = 4`,
		`DELETE FROM parent WHERE id IN (6, 7)`)
	j.RequireMirrored("parent", tables...)
	j.requireNeverRecopied()

	j.Target.Admin().Exec(`SET session_replication_role = replica;
		DELETE FROM child WHERE id = 5; UPDATE parent SET id = 9 WHERE id = 3; UPDATE parent SET v = 9;
		UPDATE child SET parent = 9 WHERE id = 1; INSERT INTO line VALUES (9, 1, 0)`)
	j.Run("resync")
	j.RequireMirrored("parent", tables...)
}

func TestTargetTriggersAreSkippedWhereTheRoleMay(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(linkedTables)
	j.Target.Exec(linkedTables)
	if j.Target.Value(`SELECT current_setting('server_version_num')::int >= 150000`) == "t" {
		for _, warning := range j.dryRunChecks(report.Warn) {
			if warning.Name == "target triggers" {
				j.Target.Admin().Exec(warning.Fix)
			}
		}
	} else {
		j.Target = j.Target.Admin()
	}
	require.Contains(t, fmt.Sprint(j.dryRunChecks(report.Pass)), "nothing cascades")
	exerciseLinkedTables(j, `{}`, "child", "line", "audit")
}

func TestOrderIsKeptWhereTargetTriggersAct(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(linkedTables)
	j.Target.Exec(linkedTables)
	const rules = `source: {exclude_tables: [audit]}`
	warnings := fmt.Sprint(j.dryRunChecks(report.Warn, rules))
	require.Contains(t, warnings, "the trigger noted on public.parent")
	require.Contains(t, warnings, "foreign keys of public.child")
	exerciseLinkedTables(j, rules, "child", "line")
	require.NotEmpty(t, j.Target.Rows(`TABLE audit`))
}
