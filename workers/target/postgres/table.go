package postgres

import (
	"fmt"
	"slices"
	"strings"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// table writes the SQL for one target table. Each statement takes a text array per column, so that one prepared
// statement serves any number of rows, and the server parses each value as it would in COPY.
type table struct {
	source change.Name
	ident  string
	rows   string
	names  []string
	types  []columnType
	key    []int
	// extras are the columns that only the target has values for, which a row must not lose.
	extras []string
	// always has the columns that are GENERATED ALWAYS AS IDENTITY.
	always []int

	// partial tables may lack a row that a change names, or have one that it inserts.
	partial bool
	// linked tables have foreign keys that are enforced.
	linked bool
	// ordered tables have constraints or triggers that have to see each change, in the source's order.
	ordered bool

	pending fold
	// sql caches statements by the kind and columns that they were made for.
	sql map[string]string
}

func newTable(p *plan, skipsTriggers bool) *table {
	shape := p.state.Shape
	t := &table{
		source: shape.Name, ident: p.ident(), rows: p.table.rows(), names: shape.ColumnNames(), key: shape.Key,
		partial: p.state.Partial, linked: p.table.ForeignKeys && !skipsTriggers, sql: map[string]string{},
	}
	t.ordered = t.linked || p.table.hasOtherUnique(shape.KeyNames()) || len(p.table.Triggers) > 0 && !skipsTriggers
	for i, name := range t.names {
		column := p.table.column(name)
		t.types = append(t.types, newColumnType(column.typ))
		if column.Always {
			t.always = append(t.always, i)
		}
	}
	for _, column := range p.table.columns {
		if column.Expression == "" && !slices.Contains(t.names, column.Name) {
			t.extras = append(t.extras, column.Name)
		}
	}
	return t
}

func (t *table) cached(kind string, build func() string) string {
	if t.sql[kind] == "" {
		t.sql[kind] = build()
	}
	return t.sql[kind]
}

func (t *table) allColumns() []int {
	all := make([]int, len(t.names))
	for i := range all {
		all[i] = i
	}
	return all
}

// unnest turns parameters into rows u(p0, p1, ...). In a select list it streams them; in FROM it would store them.
func unnest(parameters int) string {
	list := make([]string, parameters)
	for i := range list {
		list[i] = fmt.Sprintf("unnest($%d::text[]) AS p%d", i+1, i)
	}
	return "(SELECT " + strings.Join(list, ", ") + ") u"
}

// values returns a function that spells a column's value, given the columns that the parameters hold from first on.
func (t *table) values(first int, columns []int) func(column int) string {
	return func(column int) string {
		return t.types[column].parse(fmt.Sprintf("u.p%d", first+slices.Index(columns, column)))
	}
}

func (t *table) quoted(column int) string { return pgsql.Ident(t.names[column]) }

func (t *table) sameKey(value func(column int) string) string {
	return t.same(t.key, value)
}

func (t *table) same(columns []int, value func(column int) string) string {
	tests := make([]string, len(columns))
	for i, column := range columns {
		tests[i] = t.types[column].equal("t."+t.quoted(column), value(column))
	}
	return strings.Join(tests, " AND ")
}

func (t *table) assign(columns []int, value func(column int) string) string {
	return joinMapped(columns, func(column int) string { return t.quoted(column) + " = " + value(column) })
}

func without(columns []int, others ...[]int) []int {
	dropped := slices.Concat(others...)
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return slices.Contains(dropped, column) })
}
