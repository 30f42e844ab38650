package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

const primaryKeyOf = `SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = $1::regclass AND contype = 'p'`

func TestTheTargetCreatesWhatItsTablesNeed(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`
		CREATE SCHEMA kinds; CREATE SCHEMA sales;
		CREATE TYPE kinds.state AS ENUM ('new', 'paid'); CREATE DOMAIN price AS numeric(8,2) CHECK (VALUE > 0);
		CREATE TABLE orders (id int GENERATED ALWAYS AS IDENTITY, region char(2), state kinds.state NOT NULL, total price, PRIMARY KEY (region, id));
		CREATE TABLE sales.orders (id int PRIMARY KEY, states kinds.state[], total price) ;
		ALTER TABLE sales.orders REPLICA IDENTITY FULL;
		INSERT INTO orders (region, state, total) VALUES ('eu', 'new', 1.5); INSERT INTO sales.orders VALUES (1, '{paid}', 2)`)
	j.Apply(`{source: {include_tables: ['public.*', 'sales.*']}, target: {schemas: {public: shop, kinds: Shop Kinds}}}`)
	j.Wait()
	j.Compare(comparison{Table: "orders", Target: "shop.orders"})
	j.Compare(comparison{Table: "sales.orders"})
	require.Equal(t, []string{"id integer NOT NULL", "region character(2) NOT NULL", `state "Shop Kinds".state NOT NULL`, "total shop.price"},
		declaredColumns(j.Target, "shop.orders"))
	require.Equal(t, "PRIMARY KEY (region, id)", j.Target.Value(primaryKeyOf, "shop.orders"))
	require.Equal(t, "PRIMARY KEY (id)", j.Target.Value(primaryKeyOf, "sales.orders"))
	require.Equal(t, "{new,paid}", j.Target.Value(`SELECT enum_range(NULL::"Shop Kinds".state)`))
	require.Equal(t, "0", j.Target.Value(`SELECT count(*) FROM pg_attribute WHERE attrelid = 'shop.orders'::regclass AND attidentity = 'a'`))
	require.Empty(t, j.Target.Rows(`SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace`))

	j.Source.Exec(`ALTER DOMAIN price DROP CONSTRAINT price_check; UPDATE orders SET total = -1`)
	j.Wait()
	j.Compare(comparison{Table: "orders", Target: "shop.orders"})
}

func TestExistingEmptyTablesAreWrittenAsTheyAre(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`
		CREATE TYPE size AS ENUM ('s', 'm');
		CREATE TABLE wider (id int2 PRIMARY KEY, n int, s varchar(3), p numeric(5,2), e size, ids int[], b bool);
		CREATE TABLE extended (id int PRIMARY KEY, v int); CREATE TABLE parted (id int PRIMARY KEY, v int);
		INSERT INTO wider SELECT g, g, 'abc', 1.5, 's', '{1}', true FROM generate_series(1, 3) g;
		INSERT INTO extended VALUES (1, 1), (2, 2), (3, 3); INSERT INTO parted TABLE extended`)
	j.Target.Exec(`
		CREATE TABLE wider (b text, ids bigint[], e text, p numeric(12,2), s varchar(10), n numeric(10), id bigint PRIMARY KEY);
		CREATE TABLE extended (own serial, id int UNIQUE, v int UNIQUE, note text);
		CREATE TABLE parted (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (3); CREATE TABLE high PARTITION OF parted DEFAULT`)
	declared := declaredColumns(j.Target, "wider")
	j.Apply()
	j.RequireMirrored("wider", "extended", "parted")

	j.Target.Exec(`UPDATE extended SET note = 'was ' || id`)
	for _, table := range []string{"wider", "extended", "parted"} {
		j.Source.Exec(`UPDATE ` + table + ` SET id = 10 WHERE id = 1; DELETE FROM ` + table + ` WHERE id = 2; INSERT INTO ` + table + ` VALUES (4)`)
	}
	j.Source.Exec(`UPDATE wider SET e = 'm', b = false; UPDATE extended SET v = -v; UPDATE parted SET v = -v`)
	j.RequireMirrored("wider", "extended", "parted")
	j.requireNeverRecopied()

	j.Target.Exec(`UPDATE extended SET v = v + 100; UPDATE extended SET v = 96 - v; DELETE FROM high`)
	j.Run("resync")
	j.RequireMirrored("wider", "extended", "parted")
	j.Run("verify")
	require.Equal(t, []string{"3|was 3", "4|NULL", "10|was 1"}, j.Target.Rows(`SELECT id, note FROM extended ORDER BY id`))
	require.Equal(t, declared, declaredColumns(j.Target, "wider"))
}

func TestUnfitTablesAreRefusedWithAFixThatWorks(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	tables := []string{"a_short", "b_small", "c_rounded", "d_coarse", "e_demanding", "f_unkeyed", "g_generated", "h_fragile"}
	for _, table := range tables {
		j.Source.Exec(`CREATE TABLE ` + table + ` (id bigint PRIMARY KEY, s varchar(10), p numeric(10,4), at timestamp);
			INSERT INTO ` + table + ` VALUES (9007199254740993, 'abcdefghij', 1.2345, '2024-01-01 00:00:00.5')`)
	}
	j.Target.Exec(`
		CREATE TABLE a_short (id bigint PRIMARY KEY, s varchar(3)); CREATE TABLE b_small (id int PRIMARY KEY);
		CREATE TABLE c_rounded (id bigint PRIMARY KEY, p numeric(10,2)); CREATE TABLE d_coarse (id bigint PRIMARY KEY, at timestamp(0));
		CREATE TABLE e_demanding (id bigint PRIMARY KEY, own int NOT NULL); CREATE TABLE f_unkeyed (id bigint);
		CREATE TABLE g_generated (id bigint PRIMARY KEY, p numeric(10,4) GENERATED ALWAYS AS (1) STORED);
		CREATE UNLOGGED TABLE h_fragile (id bigint PRIMARY KEY)`)
	j.TryApply().Fails(t)
	j.fixTargetAsTold("a_short.s is character varying(3)", "b_small.id is integer", "c_rounded.p is numeric(10,2)",
		"d_coarse.at is timestamp(0)", "e_demanding.own needs a value", "f_unkeyed has no unique index", "g_generated.p is generated",
		"h_fragile is unlogged")
	j.Apply()
	j.RequireMirrored(tables[0], tables[1:]...)
}

func TestMissingTargetRightsAreRefusedWithAFixThatWorks(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`
		CREATE TABLE a_new (id int PRIMARY KEY); CREATE TABLE b_theirs (id int PRIMARY KEY, added int); CREATE TABLE c_guarded (id int PRIMARY KEY);
		INSERT INTO a_new VALUES (1); INSERT INTO b_theirs VALUES (1, 1); INSERT INTO c_guarded VALUES (1)`)
	j.Target.Exec(`
		REVOKE ALL ON SCHEMA public FROM PUBLIC;
		CREATE TABLE b_theirs (id int PRIMARY KEY); CREATE TABLE c_guarded (id int PRIMARY KEY); ALTER TABLE c_guarded ENABLE ROW LEVEL SECURITY`)
	j.Target = j.Target.NewRole("")
	j.Target.Admin().Exec(`ALTER ROLE ` + j.Target.Role + ` SET default_transaction_read_only = on`)
	j.TryApply().Fails(t)
	j.fixTargetAsTold("may not keep the job's checkpoint")
	j.fixTargetAsTold("are read-only")
	j.fixTargetAsTold("may not create tables", "may not write", "may not write")
	j.fixTargetAsTold("does not own it", "Row-level security")
	j.Apply()
	j.RequireMirrored("a_new", "b_theirs", "c_guarded")

	t.Log("a second role shares the first one's bookkeeping")
	second := newJobOn(t, j.Server, testenv.SourceDB(t), j.Target.NewRole(""))
	second.Source.Exec(`CREATE TABLE other (id int PRIMARY KEY); INSERT INTO other VALUES (1)`)
	second.fixTargetAsTold("may not keep the job's checkpoint")
	second.fixTargetAsTold("may not create tables")
	second.Apply()
	second.RequireMirrored("other")
}

func TestRowsOfOthersAreOverwrittenOnlyOnRequest(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	const table, later = `CREATE TABLE t (id int PRIMARY KEY, v text);`, `CREATE TABLE later (id int PRIMARY KEY, v text);`
	j.Source.Exec(table + `CREATE TABLE free (id int PRIMARY KEY); INSERT INTO t VALUES (1, 'source'), (2, 'source')`)
	j.Target.Exec(table + later + `INSERT INTO t VALUES (2, 'theirs'), (3, 'theirs'); INSERT INTO later VALUES (1, 'theirs')`)
	require.Contains(t, j.TryApply().Fails(t), "target.overwrite")

	j.Apply(`source: {exclude_tables: [t]}`)
	j.Wait()
	j.Source.Exec(later + `INSERT INTO later VALUES (1, 'source')`)
	require.Contains(t, j.Try("wait").Fails(t), "did not write its rows")
	j.Run("resync")
	require.Contains(t, j.Try("wait").Fails(t), "did not write its rows")
	require.Equal(t, []string{"2|theirs", "3|theirs", "1|theirs"}, j.Target.Rows(`TABLE t UNION ALL TABLE later`))

	j.Apply(`target: {overwrite: true}`)
	j.RequireMirrored("t", "later")
}

func TestTwoJobsMayNotWriteOneTable(t *testing.T) {
	t.Parallel()
	first := newJob(t)
	second := newJobOn(t, first.Server, testenv.SourceDB(t), first.Target)
	const table, later = `CREATE TABLE t (id int PRIMARY KEY);`, `CREATE TABLE later (id int PRIMARY KEY);`
	first.Source.Exec(table + `INSERT INTO t VALUES (1)`)
	second.Source.Exec(table + `CREATE TABLE own (id int PRIMARY KEY); INSERT INTO t VALUES (2)`)
	first.Apply()
	first.Wait()
	require.Contains(t, second.TryApply(`target: {overwrite: true}`).Fails(t), "two jobs may not write one table")

	t.Log("nor one that appears later")
	second.Apply(`{source: {exclude_tables: [t]}, target: {overwrite: true}}`)
	second.Wait()
	first.Source.Exec(later + `INSERT INTO later VALUES (1)`)
	first.Wait()
	second.Source.Exec(later + `INSERT INTO later VALUES (2)`)
	require.Contains(t, second.Try("wait").Fails(t), first.Name+" already writes")
	first.RequireMirrored("t", "later")

	first.Run("delete job")
	second.Apply(`target: {overwrite: true}`)
	second.RequireMirrored("t", "later")
}

func TestSourceAndTargetCanBeOneDatabase(t *testing.T) {
	t.Parallel()
	db := testenv.SourceDB(t)
	j := newJobOn(t, sharedServer(t), db, db)
	db.Exec(`CREATE TYPE size AS ENUM ('s', 'm'); CREATE TABLE t (id int PRIMARY KEY, v size); INSERT INTO t VALUES (1, 's')`)
	require.Contains(t, j.TryApply(`target: {overwrite: true}`).Fails(t), "target.schemas")

	j.Apply(`{source: {include_tables: ['*.*']}, target: {schemas: {public: replica}}}`)
	j.Wait()
	db.Exec(`INSERT INTO t VALUES (2, 'm'); CREATE TABLE u (id int PRIMARY KEY); INSERT INTO u VALUES (1)`)
	j.Run("resync", "public.t")
	j.Wait()
	j.Run("verify")
	j.Compare(comparison{Table: "t", Target: "replica.t"})
	j.Compare(comparison{Table: "u", Target: "replica.u"})
	require.Equal(t, map[string]report.State{"public.t": report.Streaming, "public.u": report.Streaming}, tableStates(j.Status()))
}

func TestADryRunChangesNeitherEnd(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`
		CREATE EXTENSION citext; CREATE TYPE size AS ENUM ('s', 'm');
		CREATE TABLE fresh (v citext); CREATE TABLE t (id int PRIMARY KEY, v size, added int); INSERT INTO t VALUES (1, 'm')`)
	j.Target.Exec(`CREATE TYPE size AS ENUM ('s'); CREATE TABLE t (id int PRIMARY KEY, v size); INSERT INTO t VALUES (2, 's')`)
	everything := func(db *testenv.Database) []string {
		return db.Rows(`
			SELECT 'class ' || oid || ' ' || xmin FROM pg_class WHERE oid >= 16384 UNION ALL SELECT 'schema ' || nspname FROM pg_namespace
			UNION ALL SELECT 'label ' || enumlabel FROM pg_enum UNION ALL SELECT 'extension ' || extname FROM pg_extension
			UNION ALL SELECT 'publication ' || pubname FROM pg_publication UNION ALL SELECT 'row ' || t::text FROM t
			UNION ALL SELECT 'slot ' || slot_name FROM pg_replication_slots WHERE database = current_database() ORDER BY 1`)
	}
	source, target := everything(j.Source), everything(j.Target)
	documents := j.Documents(`{source: {keyless: full_identity, heartbeat_table: ops.beat}, target: {overwrite: true}}`)
	printed := j.Server.Apply(t, documents, "--dry-run").OK(t)
	for _, planned := range []string{"CREATE EXTENSION", "CREATE TABLE", "ADD VALUE", "ADD COLUMN", "REPLICA IDENTITY FULL"} {
		require.Contains(t, printed, planned)
	}
	require.Equal(t, source, everything(j.Source))
	require.Equal(t, target, everything(j.Target))
	j.Try("status").Fails(t)
}
