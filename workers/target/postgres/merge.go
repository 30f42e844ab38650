package postgres

import (
	"fmt"
	"slices"

	"tailrace/workers/pgsql"
)

// mergeSQL makes the table equal to its staging table by changing only the rows that differ, which keeps the
// table's identity, its other columns, and what readers with an older snapshot see. The later statements run after
// those of the table's children.
func (t *loading) mergeSQL() (now, later []string) {
	now = []string{"ANALYZE " + t.staging}
	if len(t.key) == 0 || t.plan.addKeySQL() != "" {
		return append(now, t.mergeWholeRowsSQL()...), nil
	}
	staged := func(column int) string { return "s." + t.quoted(column) }
	sameKey := t.sameKey(staged)
	differ := func(names []string) string { return pgsql.RowText("t.", names) + " <> " + pgsql.RowText("s.", names) }
	gone := fmt.Sprintf("DELETE FROM %s t WHERE NOT EXISTS (SELECT FROM %s s WHERE %s)", t.rows, t.staging, sameKey)
	if t.linked {
		later = append(later, gone)
	} else {
		now = append(now, gone)
	}
	settable, fixed := t.splitSettable()
	if len(fixed) > 0 {
		now = append(now, "WITH "+t.replaceSQL(t.staging+" s", sameKey+" AND "+differ(fixed), staged)+" SELECT")
	}
	added := fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM %s s WHERE NOT EXISTS (SELECT FROM %s t WHERE %s)",
		t.ident, pgsql.IdentList("", t.names), t.staging, t.rows, sameKey)
	if len(settable) == 0 {
		return append(now, added), later
	}
	// In one statement, a foreign key of the table to itself is checked only after both.
	return append(now, fmt.Sprintf("WITH changed AS (UPDATE %s t SET (%s) = ROW(%s) FROM %s s WHERE %s AND %s) %s",
		t.rows, pgsql.IdentList("", settable), pgsql.IdentList("s.", settable), t.staging, sameKey, differ(settable), added)), later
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

// mergeWholeRowsSQL works without a key: it evens out the number of copies of each row.
func (t *loading) mergeWholeRowsSQL() []string {
	text := pgsql.RowText("r.", t.names)
	surplus := func(from, over string) string {
		return fmt.Sprintf(`
			SELECT relation, place FROM (
				SELECT r.tableoid AS relation, r.ctid AS place, %[1]s AS text, row_number() OVER (PARTITION BY %[1]s) AS copy
				FROM %[2]s r) numbered
			LEFT JOIN (SELECT %[1]s AS text, count(*) AS copies FROM %[3]s r GROUP BY 1) counted USING (text)
			WHERE copy > coalesce(copies, 0)`, text, from, over)
	}
	return []string{
		fmt.Sprintf("DELETE FROM %s t WHERE (t.tableoid, t.ctid) IN (%s)", t.rows, surplus(t.rows, t.staging)),
		fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM %s s WHERE (s.tableoid, s.ctid) IN (%s)",
			t.ident, pgsql.IdentList("", t.names), t.staging, surplus(t.staging, t.rows)),
	}
}
