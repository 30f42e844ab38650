package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

// typeSamples has awkward values of each type, by a name that a column can be declared with.
var typeSamples = map[string][]string{
	"bool": {"t", "f"}, "int2": {"-32768"}, "int4": {"-2147483648", "0"}, "int8": {"9007199254740993", "-9223372036854775808"},
	"float4": {"NaN", "-0", "1e-45", "3.4028235e38", "-Infinity"}, "float8": {"NaN", "-0", "0.30000000000000004", "5e-324", "Infinity"},
	"numeric": {"1e-30", "1e400", "1.500", "NaN", "Infinity"}, "numeric(12,4)": {"1.5"}, "money": {"-92233720368547758.08", "0.01"},
	"text": {"", "NULL", `\N`, "a\tb\nc\r\\.\n", `é😀 "q" 'a', {b} (c)`}, "varchar": {" a "}, "varchar(3)": {"abc", "é "},
	"bpchar": {"ab  "}, "char(4)": {"ab", ""}, `"char"`: {"a", `\`, ""}, "name": {"A b"}, "bytea": {`\x00ff`, "", `\x5c4e`},
	"bit(3)": {"101"}, `"bit"`: {"10110"}, "varbit": {"", "10101"}, "uuid": {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	"date": {"-infinity", "0100-03-01 BC", "5874897-12-31", "2024-04-03"}, "time": {"24:00", "00:00:00.000001"},
	"timetz": {"24:00+05:30", "01:02:03-15:59"}, "timestamp": {"12345-01-01", "infinity", "4713-01-01 BC"}, "timestamp(0)": {"2024-02-29 01:02:03"},
	"timestamptz": {"infinity", "1883-11-18 12:00:00.000001-07:52:58", "0001-01-01 BC"}, "interval year to month": {"-1 year 2 mons"},
	"interval": {"1 mon -2 days", "-178000000 years", "-1 days +25:00:00.000001"},
	"json":     {`{"b":1, "a":2, "a":3}`, "null", ` "\u0000" `}, "jsonb": {`{"k":9007199254740993}`, "null", "1.500"},
	"jsonpath": {`$.a[*] ? (@ > 1.0)`}, "xml": {"<a b='1'>&amp;</a>", "text <b/>", ""},
	"inet": {"::ffff:1.2.3.4/120", "10.0.0.1"}, "cidr": {"10.0.0.0/8"}, "macaddr": {"08:00:2b:01:02:03"}, "macaddr8": {"08:00:2b:01:02:03:04:05"},
	"point": {"(0.1,NaN)"}, "line": {"{1,-1,0.1}"}, "lseg": {"[(0,0),(1,1e-300)]"}, "box": {"(1,1),(0,0)"}, "circle": {"<(0,0),0.1>"},
	"path": {"[(0,0),(1,1)]", "((0,0),(1,1))"}, "polygon": {"((0,0),(1,1),(1,0))"}, "tsvector": {`'a b':1A 'it''s'`, ""}, "tsquery": {"a:* & !(b <2> c)"},
	"int4range": {"empty", "(,)", "[1,3]"}, "int8range": {"[9007199254740993,)"}, "numrange": {"(1.0,1.500]"}, "daterange": {"[-infinity,infinity]"},
	"tsrange": {"[2024-01-01,)"}, "tstzrange": {"[2024-01-01 00:00+05,infinity)"}, "int4multirange": {"{}", "{[1,2),[5,)}"},
	"int8multirange": {"{[1,2)}"}, "nummultirange": {"{[1.0,2.00]}"}, "datemultirange": {"{[2024-04-03,)}"},
	"tsmultirange": {"{[2024-04-03,)}"}, "tstzmultirange": {"{[2024-04-03,)}"},
	"oid": {"4294967295"}, "tid": {"(4294967295,65535)"}, "xid": {"4294967295"}, "xid8": {"9007199254740993"}, "cid": {"7"},
	"pg_lsn": {"FFFFFFFF/FFFFFFFF"}, "pg_snapshot": {"10:20:10,14"}, "txid_snapshot": {"10:20:"}, "refcursor": {"a b"},
	"int2vector": {"1 2"}, "oidvector": {"1 2"}, "aclitem": {"pg_monitor=r/pg_monitor"},
	"regclass": {"pg_class", "-", "4000000000"}, "regtype": {"integer"}, "regproc": {"now"}, "regprocedure": {"abs(integer)"}, "regoper": {"||/"},
	"regoperator": {"+(integer,integer)"}, "regconfig": {"english"}, "regdictionary": {"simple"}, "regnamespace": {"pg_catalog"},
	"regrole": {"pg_monitor"}, "regcollation": {`"C"`},

	"int4[]": {"{{1,2},{3,4}}", "[0:1]={5,6}", "{}", "{NULL}"}, "text[]": {`{NULL,"NULL","","a,b"}`, `{{"\\"},{"\""}}`}, "varchar(3)[]": {"{abc}"},
	"mood": {"sad", "so, so", ""}, "positive": {"1"}, "code": {"abc"}, "feeling": {"sad"}, "strong_feeling": {"so, so"}, "scores": {"{1,NULL}"},
	"address": {"(,,)", `("",sad,"{1,2}")`}, "span": {"[0.1,0.30000000000000004)", "empty"}, "span_multirange": {"{[1,2),[3,4)}"},
	"information_schema.cardinal_number": {"1"},

	"citext": {"MiXed"}, "email": {"A@b.c"}, "work_email": {"A@b.c"}, "hstore": {`a=>NULL, "b c"=>""`, ""}, "ltree": {"a.b", ""}, "lquery": {"a.*{1,2}"},
	"ltxtquery": {"a & !b"}, "cube": {"(1,2),(3,4.5)"}, "seg": {"1.50 .. 2.5"}, "lo": {"12"}, "query_int": {"1 & (2 | 3)"},
	"ean13": {"4006381333931"}, "isbn": {"0-393-04002-X"}, "isbn13": {"978-0-393-04002-9"}, "ismn": {"M-2306-7118-7"},
	"ismn13": {"979-0-2306-7118-7"}, "issn": {"1436-4522"}, "issn13": {"977-1436-452-00-8"}, "upc": {"036000291452"},
}

const sampleTypeDefinitions = `
	CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree; CREATE EXTENSION cube; CREATE EXTENSION seg;
	CREATE EXTENSION lo; CREATE EXTENSION isn; CREATE EXTENSION intarray;
	CREATE TYPE mood AS ENUM ('sad', 'so, so', '');
	CREATE DOMAIN positive AS int CHECK (VALUE > 0); CREATE DOMAIN code AS varchar(3); CREATE DOMAIN scores AS int[];
	CREATE DOMAIN feeling AS mood; CREATE DOMAIN strong_feeling AS feeling;
	CREATE DOMAIN email AS citext; CREATE DOMAIN work_email AS email;
	CREATE TYPE address AS (street text, mood mood, floors positive[]);
	CREATE TYPE span AS RANGE (subtype = float8);
	CREATE SCHEMA seed;
	CREATE FUNCTION seed.sortable(type regtype) RETURNS boolean LANGUAGE plpgsql AS $$
		BEGIN EXECUTE format('SELECT NULL::%s ORDER BY 1', type); RETURN true;
		EXCEPTION WHEN undefined_function THEN RETURN false; END $$`

// samplesPerType is the most that any type has. The seed table has that many rows, and then one of NULLs.
const samplesPerType = 5

// seedSamples makes the table seed.samples, with a column for each type and one for its array.
func seedSamples(source *testenv.Database) {
	var columns []string
	for i, name := range slices.Sorted(maps.Keys(typeSamples)) {
		cases := ""
		for n := range samplesPerType {
			cases += fmt.Sprintf(" WHEN %d THEN $v$%s$v$::%s", n, typeSamples[name][n%len(typeSamples[name])], name)
		}
		value := fmt.Sprintf("(CASE n%s END)::%s", cases, name)
		columns = append(columns, fmt.Sprintf("%s AS v%d", value, i))
		if !strings.HasSuffix(name, "[]") {
			columns = append(columns, fmt.Sprintf("array_fill(%s, '{2}', '{0}')::%s[] AS a%d", value, name, i))
		}
	}
	source.Exec(sampleTypeDefinitions)
	source.Exec(fmt.Sprintf("CREATE TABLE seed.samples AS SELECT n, %s FROM generate_series(0, %d) n", strings.Join(columns, ", "), samplesPerType))
}

// sampleTable has an id and some of the seed's columns, which it fills from the first seeds rows.
type sampleTable struct {
	name, columns, key string
	seeds              int
}

func (s sampleTable) create() string {
	create := fmt.Sprintf("CREATE TABLE %s AS SELECT n AS id, 0 AS round, %s FROM seed.samples WITH NO DATA;", s.name, s.columns)
	if s.key == "" {
		return create
	}
	return create + fmt.Sprintf("ALTER TABLE %s ADD PRIMARY KEY (%s);", s.name, s.key)
}

func (s sampleTable) insert(from, to int) string {
	return fmt.Sprintf("INSERT INTO %s SELECT id, 0, %s FROM generate_series(%d, %d) id JOIN seed.samples ON n = id %% %d;",
		s.name, s.columns, from, to, s.seeds)
}

// rotate gives some rows the next sample of every type.
func (s sampleTable) rotate(where string) string {
	return fmt.Sprintf("UPDATE %s SET (%s) = (SELECT %[2]s FROM seed.samples WHERE n = (id + 1) %% %d) WHERE %s;", s.name, s.columns, s.seeds, where)
}

func sampleTables(source *testenv.Database) []sampleTable {
	const columns = `SELECT attname FROM pg_attribute WHERE attrelid = 'seed.samples'::regclass AND attnum > 1 AND %s ORDER BY attnum`
	list := func(where string) []string { return source.Rows(fmt.Sprintf(columns, where)) }
	all := strings.Join(list("true"), ", ")
	// One column of any other type makes a table's copy use text.
	binary := strings.Join(list(`(SELECT typtype = 'e' OR typname ~ '^_?(bool|int.|float.|numeric|money|text|varchar|bpchar|bytea|date|time|timetz|timestamp|timestamptz|interval|jsonb?|uuid)$'
		FROM pg_type WHERE oid = atttypid)`), ", ")
	tables := []sampleTable{
		{"keyed", all, "id", samplesPerType + 1}, {"keyless", all, "", samplesPerType + 1}, {"common", binary, "id", samplesPerType + 1},
	}
	for chunk := range slices.Chunk(list("seed.sortable(atttypid)"), 31) {
		key := strings.Join(chunk, ", ")
		tables = append(tables, sampleTable{fmt.Sprintf("keys_%d", len(tables)), key, key + ", id", samplesPerType})
	}
	return tables
}

func TestEveryTypeArrivesUnchanged(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	seedSamples(j.Source)
	require.Empty(t, j.Source.Rows(`
		SELECT typname FROM pg_type t WHERE typtype IN ('b', 'r', 'm')
			AND (typarray <> 0 AND typcategory <> 'A' OR oid IN (SELECT typarray FROM pg_type WHERE typtype = 'b'))
			AND typname !~ '^_?(gtsvector|ghstore|ltree_gist|intbig_gkey)$'
			AND oid NOT IN (SELECT atttypid FROM pg_attribute WHERE attrelid = 'seed.samples'::regclass)`), "types without a sample")

	tables := sampleTables(j.Source)
	inEach := func(sql func(sampleTable) string) (all string) {
		for _, table := range tables {
			all += sql(table)
		}
		return all
	}
	requireEqual := func(path string) {
		t.Log(path)
		j.Wait()
		for _, table := range tables {
			j.Compare(comparison{Table: table.name})
		}
	}
	j.Source.Exec(inEach(func(s sampleTable) string { return s.create() + s.insert(0, 5) }))
	j.Apply(`source: {keyless: full_identity}`)
	requireEqual("the first copy")
	require.Equal(t, declaredColumns(j.Source, "keyed"), declaredColumns(j.Target, "keyed"))

	for from := 6; from < 12; from += 3 {
		j.Source.Exec(inEach(func(s sampleTable) string { return s.insert(from, from+2) }))
		j.Wait()
	}
	j.Source.Exec(inEach(func(s sampleTable) string { return s.insert(12, 150) }))
	requireEqual("small and large batches of inserts")

	j.Source.Exec(inEach(func(s sampleTable) string {
		return s.rotate("id < 12") + fmt.Sprintf("UPDATE %s SET round = 1 WHERE id < 24; DELETE FROM %[1]s WHERE id >= 24;", s.name)
	}))
	requireEqual("updates and deletes")
	j.requireNeverRecopied()

	j.Target.Exec(inEach(func(s sampleTable) string {
		return fmt.Sprintf("DELETE FROM %s WHERE id < 6; UPDATE %[1]s SET id = -id WHERE id < 12; UPDATE %[1]s SET round = 2 WHERE id < 18;", s.name)
	}))
	j.Run("resync")
	requireEqual("a resync")
	j.Run("verify")
}

// declaredColumns lists a table's columns with their types, and marks those that are NOT NULL.
func declaredColumns(db *testenv.Database, table string) []string {
	return db.Rows(`SELECT attname || ' ' || format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN ' NOT NULL' ELSE '' END
		FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, table)
}
