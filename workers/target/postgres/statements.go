package postgres

import (
	"fmt"
	"slices"
	"strings"

	"tailrace/workers/pgsql"
)

// insertSQL takes every column.
func (t *table) insertSQL() string {
	return t.cached("insert", func() string {
		all := t.allColumns()
		insert := fmt.Sprintf("INSERT INTO %s AS t (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s",
			t.ident, pgsql.IdentList("", t.names), joinMapped(all, t.values(0, all)), unnest(len(all)))
		if !t.upserts() {
			return insert
		}
		action := "NOTHING"
		if set := without(all, t.always); len(set) > 0 {
			action = "UPDATE SET " + t.assign(set, func(column int) string { return "excluded." + t.quoted(column) })
		}
		return fmt.Sprintf("%s ON CONFLICT (%s) DO %s", insert, joinMapped(t.key, t.quoted), action)
	})
}

func (t *table) upserts() bool { return t.partial && len(t.key) > 0 }

// deleteSQL takes the key.
func (t *table) deleteSQL() string {
	return t.cached("delete", func() string {
		return fmt.Sprintf("DELETE FROM %s t USING %s WHERE %s", t.rows, unnest(len(t.key)), t.sameKey(t.values(0, t.key)))
	})
}

// updateSQL takes the key that finds the row, and then the columns to set.
func (t *table) updateSQL(set []int) string {
	return t.cached(fmt.Sprint("update", set), func() string {
		from, found, value := unnest(len(t.key)+len(set)), t.sameKey(t.values(0, t.key)), t.values(len(t.key), set)
		settable := without(set, t.always)
		if len(settable) == len(set) {
			return fmt.Sprintf("UPDATE %s t SET %s FROM %s WHERE %s", t.rows, t.assign(set, value), from, found)
		}
		return t.updateIdentitySQL(set, from, found, value)
	})
}

// updateIdentitySQL inserts a row anew where the value of an identity column really changes, since no UPDATE may
// set one. It returns a row for each one that it found.
func (t *table) updateIdentitySQL(set []int, from, found string, value func(int) string) string {
	settable := without(set, t.always)
	unchanged := t.same(without(set, settable), value)
	kept := fmt.Sprintf("SELECT 1 FROM %s t, %s WHERE %s AND %s", t.rows, from, found, unchanged)
	if len(settable) > 0 {
		kept = fmt.Sprintf("UPDATE %s t SET %s FROM %s WHERE %s AND %s RETURNING 1",
			t.rows, t.assign(settable, value), from, found, unchanged)
	}
	replaced := t.replaceSQL(from, fmt.Sprintf("%s AND NOT (%s)", found, unchanged), func(column int) string {
		if slices.Contains(set, column) {
			return value(column)
		}
		return "t." + t.quoted(column)
	})
	return fmt.Sprintf("WITH kept AS (%s), %s SELECT FROM kept UNION ALL SELECT FROM back", kept, replaced)
}

// replaceSQL is the WITH queries gone and back, which change rows by deleting them and inserting them again with
// their extras. Counting makes every delete come before the first insert, so that rows can trade unique values.
func (t *table) replaceSQL(using, where string, value func(column int) string) string {
	newRow := joinMapped(t.allColumns(), value)
	if len(t.extras) > 0 {
		newRow += ", " + pgsql.IdentList("t.", t.extras)
	}
	return fmt.Sprintf(`
		gone AS (DELETE FROM %s t USING %s WHERE %s RETURNING %s),
		back AS (INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM gone WHERE (SELECT count(*) FROM gone) > 0 RETURNING 1)`,
		t.rows, using, where, newRow, t.ident, pgsql.IdentList("", slices.Concat(t.names, t.extras)))
}

// deleteCopiesSQL takes whole rows of a keyless table, and deletes one equal row for each, in one scan.
func (t *table) deleteCopiesSQL() string {
	return t.cached("delete copies", func() string {
		all := t.allColumns()
		return fmt.Sprintf(`
			DELETE FROM %[1]s t WHERE (t.tableoid, t.ctid) IN (
				SELECT relation, place FROM (
					SELECT r.tableoid AS relation, r.ctid AS place, g.copies, row_number() OVER (PARTITION BY g.text) AS copy
					FROM %[1]s r JOIN (SELECT %s AS text, count(*) AS copies FROM %s GROUP BY 1) g ON %s = g.text) numbered
				WHERE copy <= copies)`,
			t.rows, pgsql.RowTextOf(joinMapped(all, t.values(0, all))), unnest(len(all)), pgsql.RowText("r.", t.names))
	})
}

// A scan needs the plans that the writer's session otherwise rules out.
const (
	allowScans  = "SELECT set_config('enable_seqscan', 'on', true), set_config('enable_hashjoin', 'on', true), set_config('enable_nestloop', 'off', true)"
	forbidScans = "SELECT set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true), set_config('enable_nestloop', 'on', true)"
)

// emptySQL deletes rather than truncates: TRUNCATE would wait for every reader, and show those with an older
// snapshot an empty table.
func emptySQL(tables []*table) string {
	deletes := make([]string, len(tables))
	for i, t := range tables {
		deletes[i] = "DELETE FROM " + t.rows
	}
	return asOneStatement(deletes)
}

// asOneStatement runs writes in their order, under one snapshot. Foreign keys are checked only after the last.
func asOneStatement(writes []string) string {
	steps, reads := make([]string, len(writes)), make([]string, len(writes))
	for i, write := range writes {
		steps[i], reads[i] = fmt.Sprintf("step%d AS (%s RETURNING 1)", i, write), fmt.Sprintf("(SELECT count(*) FROM step%d)", i)
	}
	return "WITH " + strings.Join(steps, ", ") + " SELECT ARRAY[" + strings.Join(reads, ", ") + "]"
}
