package e2e

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

const differencesShown = 10

// comparison describes how one table should have arrived.
type comparison struct {
	// Table is the source's table, as SQL would name it. Target is needed only if the target's name differs.
	Table, Target string
	// Without lists source columns that the target must not have.
	Without []string
	// MayBeEmpty allows no rows, which otherwise fails: two empty tables prove nothing.
	MayBeEmpty bool
}

// RequireMirrored waits for the job, then requires each table to hold the same rows on both sides, and some.
func (j *job) RequireMirrored(table string, more ...string) {
	j.t.Helper()
	j.Wait()
	for _, name := range append([]string{table}, more...) {
		j.Compare(comparison{Table: name})
	}
}

// Compare requires one table to match now, by the text of every row, without waiting and without Tailrace's help.
func (j *job) Compare(c comparison) {
	j.t.Helper()
	if c.Target == "" {
		c.Target = c.Table
	}
	source, target := j.Source.Admin(), j.Target.Admin()
	columns := columnsOf(source, c.Table)
	require.Subset(j.t, columns, c.Without, "the source lacks a column named in Without")
	for _, withheld := range c.Without {
		require.NotContains(j.t, columnsOf(target, c.Target), withheld, "a withheld column reached the target")
	}
	columns = slices.DeleteFunc(columns, func(column string) bool { return slices.Contains(c.Without, column) })

	want, got := sortedRows(source, c.Table, columns), sortedRows(target, c.Target, columns)
	if !slices.Equal(want, got) {
		require.FailNow(j.t, c.Table+" differs", "%d rows in the source, %d in the target; columns %v\nonly in the source:\n%s\nonly in the target:\n%s",
			len(want), len(got), columns, surplus(want, got), surplus(got, want))
	}
	if !c.MayBeEmpty {
		require.NotEmpty(j.t, want, "%s is empty on both sides, which proves nothing", c.Table)
	}
}

// columnsOf returns a table's column names in order, quoted where SQL needs it.
func columnsOf(db *testenv.Database, table string) []string {
	return db.Rows(`SELECT quote_ident(attname) FROM pg_attribute
		WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, table)
}

// sortedRows leaves out a plain table's inheritance children, which are tables of their own to Tailrace.
func sortedRows(db *testenv.Database, table string, columns []string) []string {
	only := db.Value(`SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY' END FROM pg_class WHERE oid = $1::regclass`, table)
	rows := db.Rows(fmt.Sprintf("SELECT ROW(%s)::text FROM %s %s", strings.Join(columns, ", "), only, table))
	slices.Sort(rows)
	return rows
}

// surplus shows the first rows that a has more often than b. Both are sorted.
func surplus(a, b []string) string {
	var shown []string
	for _, row := range a {
		at, found := slices.BinarySearch(b, row)
		if found {
			b = b[at+1:]
		} else if shown = append(shown, fmt.Sprintf("  %.300s", row)); len(shown) == differencesShown {
			break
		}
	}
	return strings.Join(shown, "\n")
}
