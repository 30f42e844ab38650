package postgres

import (
	"fmt"
	"slices"

	"tailrace/workers/pgsql"
)

// mergeSQL makes tables equal to their staging tables by changing only the rows that differ, which keeps each
// table's identity, its other columns, and what readers with an older snapshot see.
func mergeSQL(tables []*loading) []string {
	var statements, linked []string
	for _, t := range tables {
		m := t.merge()
		statements = append(statements, "ANALYZE "+t.staging)
		if t.linked {
			statements, linked = append(statements, m.replace...), slices.Concat(linked, m.remove, m.write)
		} else {
			statements = slices.Concat(statements, m.remove, m.replace, m.write)
		}
	}
	if len(linked) > 0 {
		statements = append(statements, asOneStatement(linked))
	}
	return statements
}

// merge is one table's statements. They may all run under one snapshot, except for replace.
type merge struct{ remove, replace, write []string }

func (t *loading) merge() (m merge) {
	if len(t.key) == 0 || t.plan.addKeySQL() != "" {
		return t.mergeWholeRows()
	}
	staged := func(column int) string { return "s." + t.quoted(column) }
	sameKey := t.sameKey(staged)
	differs := func(names []string) string {
		return sameKey + " AND " + pgsql.RowText("t.", names) + " <> " + pgsql.RowText("s.", names)
	}
	m.remove = []string{fmt.Sprintf("DELETE FROM %s t WHERE NOT EXISTS (SELECT FROM %s s WHERE %s)", t.rows, t.staging, sameKey)}
	settable, fixed := t.splitSettable()
	if len(fixed) > 0 {
		m.replace = []string{"WITH " + t.replaceSQL(t.staging+" s", differs(fixed), staged) + " SELECT"}
	}
	if len(settable) > 0 {
		m.write = []string{fmt.Sprintf("UPDATE %s t SET (%s) = ROW(%s) FROM %s s WHERE %s",
			t.rows, pgsql.IdentList("", settable), pgsql.IdentList("s.", settable), t.staging, differs(settable))}
	}
	m.write = append(m.write, t.insertStagedSQL(fmt.Sprintf("NOT EXISTS (SELECT FROM %s t WHERE %s)", t.rows, sameKey)))
	return m
}

func (t *loading) insertStagedSQL(where string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM %s s WHERE %s",
		t.ident, pgsql.IdentList("", t.names), t.staging, where)
}

// splitSettable sets apart the columns whose change means replacing the row. Under another unique index, two rows
// could not trade values by UPDATE.
func (t *loading) splitSettable() (settable, fixed []string) {
	if !t.linked && t.plan.table.hasOtherUnique(t.plan.state.Shape.KeyNames()) {
		return nil, t.names
	}
	for i, name := range t.names {
		if slices.Contains(t.always, i) {
			fixed = append(fixed, name)
		} else {
			settable = append(settable, name)
		}
	}
	return settable, fixed
}

// mergeWholeRows works without a key: it evens out the number of copies of each row.
func (t *loading) mergeWholeRows() merge {
	text := pgsql.RowText("r.", t.names)
	surplus := func(from, over string) string {
		return fmt.Sprintf(`
			SELECT relation, place FROM (
				SELECT r.tableoid AS relation, r.ctid AS place, %[1]s AS text, row_number() OVER (PARTITION BY %[1]s) AS copy
				FROM %[2]s r) numbered
			LEFT JOIN (SELECT %[1]s AS text, count(*) AS copies FROM %[3]s r GROUP BY 1) counted USING (text)
			WHERE copy > coalesce(copies, 0)`, text, from, over)
	}
	return merge{
		remove: []string{fmt.Sprintf("DELETE FROM %s t WHERE (t.tableoid, t.ctid) IN (%s)", t.rows, surplus(t.rows, t.staging))},
		write:  []string{t.insertStagedSQL("(s.tableoid, s.ctid) IN (" + surplus(t.staging, t.rows) + ")")},
	}
}
