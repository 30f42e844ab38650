package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// changeCase is some tables, and changes to them that are easy to apply wrongly.
type changeCase struct {
	name, source, target string
	changes              []string
	tables               []string
}

// requireCasesMirrored runs the cases side by side in one job, with all their changes in one batch.
func requireCasesMirrored(t *testing.T, j *job, cases []changeCase) {
	t.Helper()
	var changes []string
	for _, c := range cases {
		j.Source.Exec(c.source)
		if c.target != "" {
			j.Target.Exec(c.target)
		}
		changes = append(changes, c.changes...)
	}
	j.Apply(`source: {keyless: full_identity}`)
	j.Wait()
	j.inOneBatch(changes...)
	j.Wait()
	j.requireNeverRecopied()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			own := *j
			own.t = t
			for _, table := range c.tables {
				own.Compare(comparison{Table: table})
			}
		})
	}
}

func TestChangesFindTheirRow(t *testing.T) {
	t.Parallel()
	requireCasesMirrored(t, newJob(t), []changeCase{{
		name: "by an identity index that is not the primary key", tables: []string{"coded"},
		source: `CREATE TABLE coded (id int PRIMARY KEY, code text NOT NULL UNIQUE, v int);
			ALTER TABLE coded REPLICA IDENTITY USING INDEX coded_code_key;
			INSERT INTO coded VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3)`,
		changes: []string{`DELETE FROM coded WHERE id = 1; UPDATE coded SET id = 20 WHERE id = 2; UPDATE coded SET code = 'z' WHERE id = 3`},
	}, {
		name: "by the primary key under full identity", tables: []string{"whole"},
		source: `CREATE TABLE whole (id int PRIMARY KEY, v json); ALTER TABLE whole REPLICA IDENTITY FULL;
			INSERT INTO whole VALUES (1, NULL), (2, '{}'), (3, '[]')`,
		changes: []string{`UPDATE whole SET v = '1' WHERE id = 1; UPDATE whole SET id = 4 WHERE id = 2; DELETE FROM whole WHERE id = 3`},
	}, {
		name: "one of several equal keyless rows", tables: []string{"twins"},
		source: `CREATE TABLE twins (a int, j json); INSERT INTO twins SELECT NULL, '{}' FROM generate_series(1, 4)`,
		changes: []string{
			`DELETE FROM twins WHERE ctid = '(0,1)'`, `UPDATE twins SET a = 1 WHERE ctid = '(0,2)'`,
			`UPDATE twins SET a = a WHERE ctid = '(0,3)'`, `INSERT INTO twins VALUES (1, '{}')`,
		},
	}, {
		name: "keyless rows whose equality is loose", tables: []string{"loose"},
		source: `CREATE TABLE loose (n numeric, b box, s text);
			INSERT INTO loose VALUES (1.0, '(0,0),(1,4)', ''), (1.00, '(0,0),(1,4)', ''), (1.0, '(0,0),(2,2)', ''), (1.0, '(0,0),(1,4)', NULL)`,
		changes: []string{`DELETE FROM loose WHERE ctid = '(0,2)'`, `UPDATE loose SET n = 2 WHERE ctid IN ('(0,3)', '(0,4)')`},
	}, {
		name: "keyless rows at the same place in two partitions", tables: []string{"split"},
		source: `CREATE TABLE split (a int); INSERT INTO split VALUES (1), (2)`,
		target: `CREATE TABLE split (a int) PARTITION BY LIST (a);
			CREATE TABLE split_1 PARTITION OF split FOR VALUES IN (1); CREATE TABLE split_2 PARTITION OF split DEFAULT`,
		changes: []string{`DELETE FROM split WHERE a = 1`},
	}, {
		name: "after a key change", tables: []string{"moved"},
		source: `CREATE TABLE moved (id int PRIMARY KEY, v int); INSERT INTO moved VALUES (1, 1), (2, 2), (3, 3)`,
		changes: []string{
			`UPDATE moved SET id = 9 WHERE id = 1; UPDATE moved SET id = 1 WHERE id = 2; UPDATE moved SET id = 2 WHERE id = 9`,
			`INSERT INTO moved VALUES (4, 4); UPDATE moved SET id = 5 WHERE id = 4`, `UPDATE moved SET id = 6 WHERE id = 3`,
		},
	}, {
		name: "after a key changes only its spelling", tables: []string{"respelled"},
		source:  `CREATE TABLE respelled (id numeric PRIMARY KEY, v int); INSERT INTO respelled VALUES (1.0, 1)`,
		changes: []string{`UPDATE respelled SET id = 1.00`, `UPDATE respelled SET v = 2`},
	}, {
		name: "one key many times", tables: []string{"again"},
		source: `CREATE TABLE again (id int PRIMARY KEY, v int); INSERT INTO again VALUES (1, 0), (2, 0)`,
		changes: []string{
			`UPDATE again SET v = 1`, `DELETE FROM again`, `INSERT INTO again VALUES (1, 2), (2, 2), (3, 2), (4, 2)`,
			`DELETE FROM again WHERE id > 1`, `INSERT INTO again VALUES (3, 3)`, `UPDATE again SET v = v + 1`,
		},
	}, {
		name: "a table that is all key", tables: []string{"pairs"},
		source:  `CREATE TABLE pairs (a int, b text, PRIMARY KEY (b, a)); INSERT INTO pairs VALUES (1, 'x'), (2, 'x'), (3, 'x')`,
		changes: []string{`UPDATE pairs SET a = a; UPDATE pairs SET b = 'y' WHERE a = 1; DELETE FROM pairs WHERE a = 2`},
	}, {
		name: "more values than a statement can bind", tables: []string{"many"},
		source: `CREATE TABLE many (id int PRIMARY KEY, a int, b int, c int);
			INSERT INTO many SELECT g, g, g, g FROM generate_series(1, 20000) g`,
		changes: []string{`UPDATE many SET a = -a`},
	}})
}

func TestUnchangedLargeValuesSurvive(t *testing.T) {
	t.Parallel()
	// Compressed, these values would stay inline and be sent with every update.
	documents := func(name string) string {
		return `CREATE TABLE ` + name + ` (id int PRIMARY KEY, n int, body text NOT NULL, notes text);
			ALTER TABLE ` + name + ` ALTER body SET STORAGE EXTERNAL, ALTER notes SET STORAGE EXTERNAL;
			INSERT INTO ` + name + ` SELECT g, 0, repeat('x' || g, 5000), repeat('n' || g, 5000) FROM generate_series(1, 3) g;`
	}
	requireCasesMirrored(t, newJob(t), []changeCase{{
		name: "an update of another column", tables: []string{"plain"}, source: documents("plain"),
		changes: []string{`UPDATE plain SET n = 1; UPDATE plain SET notes = NULL WHERE id = 2; UPDATE plain SET body = '' WHERE id = 3`},
	}, {
		name: "under full identity", tables: []string{"whole"}, source: documents("whole") + `ALTER TABLE whole REPLICA IDENTITY FULL`,
		changes: []string{`UPDATE whole SET n = 1`, `UPDATE whole SET id = 7 WHERE id = 1`},
	}, {
		name: "without a key", tables: []string{"keyless"}, source: documents("keyless") + `ALTER TABLE keyless DROP CONSTRAINT keyless_pkey`,
		changes: []string{`UPDATE keyless SET n = 1`, `DELETE FROM keyless WHERE id = 1`},
	}, {
		name: "changes folded together", tables: []string{"folded"}, source: documents("folded"),
		changes: []string{
			`INSERT INTO folded VALUES (4, 0, repeat('y', 10000)); UPDATE folded SET n = 1 WHERE id = 4`,
			`UPDATE folded SET body = repeat('z', 10000) WHERE id = 1; UPDATE folded SET n = 2 WHERE id = 1`,
			`DELETE FROM folded WHERE id = 2; INSERT INTO folded VALUES (2, 0, repeat('w', 10000)); UPDATE folded SET n = 3 WHERE id = 2`,
		},
	}, {
		name: "key changes", tables: []string{"moved"}, source: documents("moved"),
		changes: []string{
			`UPDATE moved SET id = 7 WHERE id = 1; UPDATE moved SET id = 8 WHERE id = 7; UPDATE moved SET n = 1 WHERE id = 8`,
			`DELETE FROM moved WHERE id = 2; UPDATE moved SET id = 2 WHERE id = 3`,
			`INSERT INTO moved VALUES (1, 0, repeat('y', 10000)); UPDATE moved SET id = 3 WHERE id = 1`,
		},
	}, {
		name: "a key that is itself stored out of line", tables: []string{"long_key"},
		source: `CREATE TABLE long_key (id text PRIMARY KEY, n int); ALTER TABLE long_key ALTER id SET STORAGE EXTERNAL;
			INSERT INTO long_key VALUES (repeat('a', 2500), 1), (repeat('b', 2500), 2), (repeat('c', 2500), 3)`,
		changes: []string{
			`UPDATE long_key SET n = 10 WHERE n = 1; DELETE FROM long_key WHERE n = 2; UPDATE long_key SET id = repeat('d', 2500) WHERE n = 3`,
		},
	}})
}

func TestTargetConstraintsAndDefaultsDoNotChangeTheOutcome(t *testing.T) {
	t.Parallel()
	const (
		identity = `CREATE TABLE counted (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v int);
			CREATE TABLE ticketed (id int PRIMARY KEY, ticket int GENERATED ALWAYS AS IDENTITY, v int);`
		defaults = `CREATE TABLE defaulted (id int PRIMARY KEY, v int DEFAULT 5, s text DEFAULT 'x');`
		unique   = `CREATE TABLE seats (id int PRIMARY KEY, c text UNIQUE);`
	)
	trade := func(table string) []string {
		set := `UPDATE ` + table + ` SET c = `
		return []string{set + `'tmp' WHERE id = 1`, set + `'a' WHERE id = 2`, set + `'b' WHERE id = 1`}
	}
	requireCasesMirrored(t, newJob(t), []changeCase{{
		name: "identity columns that are always generated", tables: []string{"counted", "ticketed"}, target: identity,
		source: identity + `ALTER TABLE counted ALTER id RESTART 100; ALTER TABLE ticketed ALTER ticket RESTART 100;
			INSERT INTO counted (v) VALUES (1), (2); INSERT INTO ticketed (id, v) VALUES (1, 1), (2, 2)`,
		changes: []string{
			`INSERT INTO counted (v) VALUES (3); UPDATE counted SET v = 10 WHERE v = 1; UPDATE counted SET id = DEFAULT WHERE v = 2`,
			`INSERT INTO ticketed (id) VALUES (3); UPDATE ticketed SET v = 10 WHERE id = 1; UPDATE ticketed SET ticket = DEFAULT WHERE id = 2`,
		},
	}, {
		name: "an explicit NULL is not the default", tables: []string{"defaulted"}, target: defaults,
		source: defaults + `INSERT INTO defaulted VALUES (1, NULL, NULL), (2, 0, '')`,
		changes: []string{
			`INSERT INTO defaulted VALUES (3, NULL, NULL), (4, 0, ''); UPDATE defaulted SET v = NULL, s = NULL WHERE id = 2`,
		},
	}, {
		name: "rows trade a unique value", tables: []string{"seats"}, target: unique,
		source: unique + `INSERT INTO seats VALUES (1, 'a'), (2, 'b')`, changes: trade("seats"),
	}, {
		name: "rows trade a value that is unique in one partition", tables: []string{"zoned"},
		source: `CREATE TABLE zoned (id int PRIMARY KEY, c text); INSERT INTO zoned VALUES (1, 'a'), (2, 'b')`,
		target: `CREATE TABLE zoned (id int PRIMARY KEY, c text) PARTITION BY RANGE (id);
			CREATE TABLE zoned_all PARTITION OF zoned DEFAULT; CREATE UNIQUE INDEX ON zoned_all (lower(c))`,
		changes: trade("zoned"),
	}, {
		name: "rows trade an excluded range", tables: []string{"booked"},
		source: `CREATE TABLE booked (id int PRIMARY KEY, r int4range); INSERT INTO booked VALUES (1, '[1,2)'), (2, '[2,3)')`,
		target: `CREATE TABLE booked (id int PRIMARY KEY, r int4range, EXCLUDE USING gist (r WITH &&))`,
		changes: []string{
			`UPDATE booked SET r = '[8,9)' WHERE id = 1; UPDATE booked SET r = '[1,2)' WHERE id = 2; UPDATE booked SET r = '[2,3)' WHERE id = 1`,
		},
	}})
}

func TestTruncateKeepsItsPlaceAndSparesOtherTables(t *testing.T) {
	t.Parallel()
	const family = `CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (id int PRIMARY KEY REFERENCES parent);`
	j := newJob(t)
	requireCasesMirrored(t, j, []changeCase{{
		name: "between inserts", tables: []string{"t"},
		source:  `CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (2, 0), (3, 0)`,
		changes: []string{`INSERT INTO t VALUES (1, 1); TRUNCATE t; INSERT INTO t VALUES (2, 2)`},
	}, {
		name: "of tables that refer to each other", tables: []string{"parent", "child"},
		source:  family + `INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1)`,
		target:  family + `CREATE TABLE own (id int REFERENCES parent); INSERT INTO own VALUES (NULL)`,
		changes: []string{`TRUNCATE parent CASCADE; INSERT INTO parent VALUES (2); INSERT INTO child VALUES (2)`},
	}})
	require.Equal(t, "1", j.Target.Value(`SELECT count(*) FROM own`))
}

func TestOddNamesAreKeptApart(t *testing.T) {
	t.Parallel()
	const long = "a_name_that_takes_up_every_one_of_the_sixty_three_bytes_ünd_so"
	tables := []string{
		`"Odd.Name"`, `"odd.name"`, `"My ""Schema"""."Odd.Name"`, `"a.b".c`, `a."b.c"`, `"select"`, `"100%s \ 'x'"`,
		`"` + long[:62] + `1"`, `"` + long[:62] + `2"`,
	}
	j := newJob(t)
	inEach := func(sql func(table string) string) {
		all := ""
		for _, table := range tables {
			all += sql(table)
		}
		j.Source.Exec(all)
	}
	j.Source.Exec(`CREATE SCHEMA "My ""Schema"""; CREATE SCHEMA "a.b"; CREATE SCHEMA a; CREATE TYPE a."Odd Type" AS ENUM ('it''s', '\')`)
	inEach(func(table string) string {
		return `CREATE TABLE ` + table + ` ("id" int, "ID" int, "a""b" a."Odd Type", "order" text, t int, "%d $1" int, PRIMARY KEY ("id", "ID"));
			INSERT INTO ` + table + ` SELECT g, -g, '\', $$` + table + `$$, g, g FROM generate_series(1, 3) g;`
	})
	j.Source.Exec(`CREATE PUBLICATION "My 'Pub', ""x""" FOR TABLE ` + strings.Join(tables, ", "))
	j.Apply(`source: {include_tables: ['*.*'], publication: 'My ''Pub'', "x"'}`)
	j.Wait()
	inEach(func(table string) string {
		return `UPDATE ` + table + ` SET "a""b" = 'it''s' WHERE id = 1; DELETE FROM ` + table + ` WHERE id = 2;
			INSERT INTO ` + table + ` VALUES (4, 4);`
	})
	j.RequireMirrored(tables[0], tables[1:]...)
	j.requireNeverRecopied()
	j.Run("resync")
	j.Wait()
	j.Run("verify")
}
