package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWaitCoversWhatWasAddedJustBefore(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)`)
	j.Apply()
	j.Wait()
	for i := range 2 {
		j.Source.Exec(fmt.Sprintf(`CREATE TABLE added_%d (id int PRIMARY KEY); INSERT INTO added_%[1]d VALUES (1)`, i))
		j.RequireMirrored(fmt.Sprintf("added_%d", i))
		j.Source.Exec(fmt.Sprintf(`ALTER TABLE t ADD added_%d int DEFAULT 7`, i))
		j.RequireMirrored("t")
	}
}

func TestChangesUnderANameThatATableHadForAMomentArrive(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(seededTable + seededLog)
	j.Source.Exec(`ALTER TABLE t RENAME TO away; UPDATE away SET v = -v; INSERT INTO log VALUES (1)`)
	// Unlike Wait, this does not have the job look at the catalog.
	j.Target.Await(`SELECT count(*) = 2 FROM log`)
	j.Source.Exec(`ALTER TABLE away RENAME TO t`)
	j.RequireMirrored("t")
}

// migrations each change one table, @, which starts as migratedTable. Writes go on through its column n.
var migrations = map[string]string{
	"added":           `ALTER TABLE @ ADD c int NOT NULL DEFAULT 7; ALTER TABLE @ ALTER c SET DEFAULT 8`,
	"added_volatile":  `ALTER TABLE @ ADD c float8 DEFAULT random()`,
	"added_generated": `ALTER TABLE @ ADD c int GENERATED ALWAYS AS (n * 2) STORED`,
	"dropped":         `ALTER TABLE @ DROP v`,
	"readded":         `ALTER TABLE @ DROP v; ALTER TABLE @ ADD v int`,
	"renamed":         `ALTER TABLE @ RENAME v TO w`,
	"renamed_key":     `ALTER TABLE @ RENAME id TO ident`,
	"traded":          `ALTER TABLE @ RENAME v TO x; ALTER TABLE @ RENAME s TO v; ALTER TABLE @ RENAME x TO s`,
	"nullable":        `ALTER TABLE @ ALTER v DROP NOT NULL, ALTER v DROP DEFAULT`,
	"widened":         `ALTER TABLE @ ALTER id TYPE bigint, ALTER s TYPE varchar(50)`,
	"scaled":          `ALTER TABLE @ ALTER v TYPE int USING v * 100`,
	"converted":       `ALTER TABLE @ ALTER s DROP DEFAULT, ALTER s TYPE int USING length(s)`,
	"rekeyed":         `ALTER TABLE @ DROP CONSTRAINT @_pkey, ADD PRIMARY KEY (v, id)`,
	"new_key":         `ALTER TABLE @ DROP id, ADD uid uuid PRIMARY KEY DEFAULT gen_random_uuid()`,
	"reidentified":    `ALTER TABLE @ ADD c serial; CREATE UNIQUE INDEX @_c ON @ (c); ALTER TABLE @ REPLICA IDENTITY USING INDEX @_c`,
	"label_added":     `ALTER TYPE @_state ADD VALUE 'first' BEFORE 'new'; COMMIT; ALTER TABLE @ ALTER e SET DEFAULT 'first'`,
	"label_renamed":   `ALTER TYPE @_state RENAME VALUE 'new' TO 'fresh'`,
	"enumerated": `ALTER TYPE @_state ADD VALUE 'text'; COMMIT;
		ALTER TABLE @ ALTER s DROP DEFAULT, ALTER s TYPE @_state USING s::@_state`,
	"swapped": `LOCK @; CREATE TABLE @_next (LIKE @ INCLUDING ALL); INSERT INTO @_next SELECT id, n, -v FROM @ WHERE id % 2 = 0;
		ALTER TABLE @ RENAME TO @_before; ALTER TABLE @_next RENAME TO @`,
}

const migratedTable = `
	CREATE TYPE @_state AS ENUM ('new', 'done');
	CREATE TABLE @ (id serial PRIMARY KEY, n int, v int NOT NULL DEFAULT 5, s varchar(10) DEFAULT 'text', e @_state DEFAULT 'new');
	INSERT INTO @ (n) SELECT generate_series(1, 50);`

// Each write commits by itself, so that it cannot deadlock with a migration of several tables.
const migratedWrites = `INSERT INTO @ (n) VALUES (0); UPDATE @ SET n = n + 1 WHERE random() < 0.05; DELETE FROM @ WHERE n = 2; COMMIT;`

func TestMigrationsUnderWritesEndWithEqualTables(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	on := func(table, sql string) string { return strings.ReplaceAll(sql, "@", table) }
	create := on("old_name", migratedTable) + `
		CREATE TYPE place AS (x int); CREATE TABLE nested (id serial PRIMARY KEY, n int, p place DEFAULT ROW(1));
		CREATE TABLE parted (id serial PRIMARY KEY, n int) PARTITION BY RANGE (id);
		CREATE TABLE parted_1 PARTITION OF parted FOR VALUES FROM (0) TO (MAXVALUE);`
	writes := on("parted", migratedWrites) + on("nested", migratedWrites)
	tables := []string{"parted", "nested", "swapped_before"}
	for table := range migrations {
		create, writes, tables = create+on(table, migratedTable), writes+on(table, migratedWrites), append(tables, table)
	}
	j.Source.Exec(create)
	j.Apply()
	j.Wait()
	writer := startRepeating(t, j.Source, "DO $$ BEGIN "+writes+" END $$")
	for table, migration := range migrations {
		j.Source.Exec("BEGIN;" + on(table, migration) + "; COMMIT")
	}
	j.Source.Exec(`ALTER TABLE old_name RENAME TO new_name; UPDATE new_name SET n = -n`)
	j.Source.Exec(`ALTER TABLE nested ALTER p DROP DEFAULT; ALTER TYPE place ADD ATTRIBUTE y int; UPDATE nested SET p.y = 2 WHERE id % 2 = 0`)
	j.Source.Exec(`CREATE TABLE parted_2 PARTITION OF parted FOR VALUES FROM (-10) TO (0); INSERT INTO parted VALUES (-1, 10)`)
	j.Source.Exec(`CREATE TABLE parted_3 (LIKE parted); INSERT INTO parted_3 VALUES (-11, 10);
		ALTER TABLE parted ATTACH PARTITION parted_3 FOR VALUES FROM (-20) TO (-10)`)
	j.Wait()
	writer.stop()
	j.RequireMirrored("new_name", tables...)
	j.Run("verify")

	require.Contains(t, declaredColumns(j.Target, "dropped"), "v integer", "a dropped column is kept, and made nullable")
	require.Equal(t, "5", j.Target.Value(`SELECT max(v) FROM dropped`))
	require.Equal(t, "PRIMARY KEY (v, id)", j.Target.Value(primaryKeyOf, "rekeyed"))
	require.Equal(t, "PRIMARY KEY (c)", j.Target.Value(primaryKeyOf, "reidentified"))
	require.Equal(t, declaredColumns(j.Source, "widened"), declaredColumns(j.Target, "widened"))
	require.Equal(t, "{first,new,done}", j.Target.Value(`SELECT enum_range(NULL::label_added_state)`))
}
