package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	sampleConnection = "kind: Connection\nname: shop\nurl: postgres://cdc@db/shop\n"
	sampleJob        = `kind: Job
name: replica
source:
  type: cdc
  connection: shop
  include_tables:
    - public.*
    - {rule: audit.log, future: true}
  keyless: insert_only
target:
  type: sql
  connection: warehouse
`
)

func TestFilesAsPeopleSaveThemGiveTheSameJob(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleJob)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":           sampleJob,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(sampleJob, "\n", "\r\n"),
		"UTF-16":          wide,
		"empty documents": "---\n# nothing\n---\n" + sampleJob + "---\n",
		"letter case":     strings.NewReplacer("Job", "job", "cdc", "CDC", "insert_only", "Insert_Only", "true", "Yes").Replace(sampleJob),
		"merge":           strings.Replace(sampleJob, "  type: sql", "  <<: {type: sql, connection: other}", 1),
		"JSON": `{"kind":"Job","name":"replica","target":{"type":"sql","connection":"warehouse"},"on_error":null,` + "\n\t" +
			`"source":{"type":"cdc","connection":"shop","keyless":"insert_only","include_tables":["public.*",{"rule":"audit.log","future":true}]}}`,
	} {
		documents, err := Parse([]byte(text))
		require.NoError(t, err, name)
		require.Len(t, documents, 1, name)
		written, err := Marshal(documents[0])
		require.NoError(t, err)
		assert.Equal(t, sampleJob, string(written), name)
	}
}

func TestPasswordsStayAsTyped(t *testing.T) {
	for _, password := range []string{"007", "1e3", "0x1F", "1.10", "true", "2024-01-02", "12345678901234567890123"} {
		documents, err := Parse([]byte(sampleConnection + "password: " + password))
		require.NoError(t, err)
		assert.Equal(t, password, documents[0].Connection.Password)
	}
}

func TestEveryMistakeIsReportedWithItsLine(t *testing.T) {
	job := strings.NewReplacer("include_tables", "include_table", "type: sql", "type: kafka", "  connection: shop\n", "").Replace(sampleJob)
	_, err := Parse([]byte(sampleConnection + "pasword: x\n---\n" + job + "evolution: {overrides: [], new_tables: ad}\n---\nkind: View\n"))

	assert.EqualError(t, err, `line 4: pasword: unknown field; the nearest known field is "password"
line 8: source.connection: is required
line 10: source.include_table: unknown field; the nearest known field is "include_tables"
line 15: target.type: "kafka" is not supported; use sql
line 17: evolution.overrides: is not supported
line 17: evolution.new_tables: unknown value "ad"; use add
line 19: kind: View is not supported; use Connection or Job`)
}

func TestMistakesNameTheirCause(t *testing.T) {
	edit := func(old, replacement string) string { return strings.Replace(sampleJob, old, replacement, 1) }
	for text, cause := range map[string]string{
		edit("  type: cdc", "\u00a0\u00a0type: cdc"):                  "line 4: a no-break",
		edit("  type: cdc", "\ttype: cdc"):                            "indent with spaces",
		edit("replica", "r\xe9plica"):                                 "line 2: the text is not UTF-8",
		edit("replica", "a/b"):                                        "line 2: name: a name starts with",
		edit("- public.*", "- *.email"):                               "put quotes around",
		edit("- public.*", "- ''"):                                    "line 7: source.include_tables[0]: rule '': it is empty",
		edit("audit.log", "a.b.c"):                                    "line 8: source.include_tables[1]",
		edit("insert_only", "{t: skp}"):                               `line 9: source.keyless.t: unknown value "skp"`,
		edit("keyless: insert_only", "max_retained_wal: 20"):          "is not a size",
		edit("keyless: insert_only", "heartbeat_table: a.b.c"):        "is not a table name",
		sampleJob + "  schemas: {a: " + strings.Repeat("x", 64) + "}": "64 bytes",
		sampleJob + "on_error: park":                                  "not supported",
		sampleJob + sampleConnection:                                  "separate documents with a line of ---",
		sampleJob + "---\n" + sampleJob:                               `line 14: Job "replica" is already defined on line 1`,
		"```yaml\n" + sampleJob + "```":                               "line 1: a Markdown code fence",
		"{\n// note\n\"kind\": \"Job\"}":                              "line 2: // does not start a comment",
		"name: x":                                                     "kind: is required",
		"hello":                                                       "a document is a map",
	} {
		_, err := Parse([]byte(text))
		require.ErrorContains(t, err, cause, text)
	}
}

func TestErrorsNeverRepeatAPassword(t *testing.T) {
	texts := []string{
		"{kind: Connection, name: a, url: 'postgres://u@h/d', password: x,hunter2}",
		"{kind: Connection, name: a, url: 'postgres://u@h/d', password:hunter2}",
		strings.Replace(sampleJob, "warehouse", "postgres://u:hunter2@h/d", 1),
	}
	for _, password := range []string{"*hunter2", "!hunter2", "&hunter2", "#hunter2", "[hunter2]", "{hunter2}", "@hunter2", `"hunter2`, "a: hunter2"} {
		texts = append(texts, sampleConnection+"password: "+password+"\n")
	}
	for _, text := range texts {
		_, err := Parse([]byte(text))
		require.ErrorContains(t, err, "line ", text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestLimits(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for cause, texts := range map[string][]string{
		"larger than 4 MiB":       {strings.Repeat("#", MaxInputBytes+1), "- &a " + strings.Repeat("x", 1<<20) + strings.Repeat("\n- *a", 5)},
		"nested more than 20":     {strings.Repeat("[", 30) + strings.Repeat("]", 30), strings.Repeat("[", 1<<20), "&a [*a]"},
		"more than 250000 values": {aliases},
		"there are more problems": {strings.Repeat("- x\n", 1000)},
	} {
		for _, text := range texts {
			_, err := Parse([]byte(text))
			require.ErrorContains(t, err, cause)
		}
	}
}

func TestSettingsOfAJob(t *testing.T) {
	for text, bytes := range map[string]int64{"": 20 << 30, "1GB": 1 << 30, "1.5 gb": 3 << 29, "64kB": 64 << 10, "2TiB": 2 << 40, "Unlimited": 0} {
		assert.Equal(t, bytes, Source{MaxRetainedWAL: text}.WALCap(), text)
	}
	for text, want := range map[string][]any{"": {"", "", false}, "beat": {"public", "beat", true}, `"a.b". Beat`: {"a.b", "Beat", true}} {
		schema, table, ok := Source{HeartbeatTable: text}.Heartbeat()
		assert.Equal(t, want, []any{schema, table, ok})
	}
	target := Target{Schemas: map[string]string{"public": "shop"}}
	assert.Equal(t, []string{"shop", "crm"}, []string{target.SchemaFor("public"), target.SchemaFor("crm")})
	assert.Equal(t, `shop.User "a.b"." c"`, QualifiedName("shop", "User")+" "+QualifiedName("a.b", " c"))
}
