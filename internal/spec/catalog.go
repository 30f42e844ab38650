package spec

import (
	"cmp"
	"slices"
)

// ColumnName names one column of the source database.
type ColumnName struct{ Schema, Table, Column string }

type tableKey struct{ schema, name string }

type catalogTable struct {
	tableKey
	columns []string
}

// catalog is the source's tables, in name order.
type catalog struct {
	tables []*catalogTable
	// byName spares a job with thousands of exact rules a scan for each.
	byName map[string][]*catalogTable
}

func newCatalog(columns []ColumnName) *catalog {
	c := &catalog{byName: map[string][]*catalogTable{}}
	seen := map[tableKey]*catalogTable{}
	for _, column := range columns {
		key := tableKey{column.Schema, column.Table}
		if seen[key] == nil {
			seen[key] = &catalogTable{tableKey: key}
			c.tables = append(c.tables, seen[key])
		}
		seen[key].columns = append(seen[key].columns, column.Column)
	}
	slices.SortFunc(c.tables, func(a, b *catalogTable) int {
		return cmp.Or(cmp.Compare(a.schema, b.schema), cmp.Compare(a.name, b.name))
	})
	for _, table := range c.tables {
		c.byName[foldCase(table.name)] = append(c.byName[foldCase(table.name)], table)
	}
	return c
}

// supports reports whether the schema or table that the reading takes for granted exists.
func (c *catalog) supports(r reading) bool {
	return r.needs == 0 || slices.ContainsFunc(c.tables, func(t *catalogTable) bool {
		return r.parts[0].matches(t.schema) && (r.needs == 1 || r.parts[1].matches(t.name))
	})
}

func (c *catalog) matches(r reading, depth int) []string {
	tables := c.tables
	if name, ok := r.oneTableName(); ok {
		tables = c.byName[name]
	}
	names := []string{}
	for _, t := range tables {
		if r.namesTable(t.schema, t.name, depth) {
			names = t.appendMatches(names, &r, depth)
		}
	}
	return names
}

func (t *catalogTable) appendMatches(names []string, r *reading, depth int) []string {
	shown := QualifiedName(t.schema, t.name)
	if depth == tableDepth {
		return append(names, shown)
	}
	for _, column := range t.columns {
		if r.namesColumn(t.schema, t.name, column) {
			names = append(names, shown+"."+showPart(column))
		}
	}
	return names
}
