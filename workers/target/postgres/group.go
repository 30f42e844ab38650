package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
)

// Group implements change.Loader. Tables depend on each other through foreign keys that the role cannot switch off.
func (l loader) Group(ctx context.Context, tables []change.Name) ([][]change.Name, error) {
	parents := map[change.Name][]change.Name{}
	if !l.skipsTriggers {
		if err := l.readParents(ctx, tables, parents); err != nil {
			return nil, err
		}
	}
	return groupByParents(tables, parents), nil
}

func (l loader) readParents(ctx context.Context, tables []change.Name, parents map[change.Name][]change.Name) error {
	sources := map[change.Name]change.Name{}
	for _, source := range tables {
		sources[l.TargetName(source)] = source
	}
	return l.loaders.Use(ctx, func(conn *pgx.Conn) error {
		var child, parent change.Name
		rows, _ := conn.Query(ctx, `
			SELECT cn.nspname, c.relname, pn.nspname, p.relname FROM pg_constraint
			JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
			JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace WHERE contype = 'f'`)
		_, err := pgx.ForEachRow(rows, []any{&child.Schema, &child.Table, &parent.Schema, &parent.Table}, func() error {
			childSource, hasChild := sources[child]
			if parentSource, hasParent := sources[parent]; hasChild && hasParent {
				parents[childSource] = append(parents[childSource], parentSource)
			}
			return nil
		})
		return err
	})
}

func groupByParents(tables []change.Name, parents map[change.Name][]change.Name) [][]change.Name {
	leaders := map[change.Name]change.Name{}
	leaderOf := func(table change.Name) change.Name {
		for next, led := leaders[table]; led; next, led = leaders[table] {
			table = next
		}
		return table
	}
	for child, list := range parents {
		for _, parent := range list {
			if a, b := leaderOf(child), leaderOf(parent); a != b {
				leaders[a] = b
			}
		}
	}
	var groups [][]change.Name
	places := map[change.Name]int{}
	for _, table := range parentsFirst(tables, parents) {
		leader := leaderOf(table)
		if _, known := places[leader]; !known {
			places[leader], groups = len(groups), append(groups, nil)
		}
		groups[places[leader]] = append(groups[places[leader]], table)
	}
	return groups
}

func parentsFirst(tables []change.Name, parents map[change.Name][]change.Name) []change.Name {
	var ordered []change.Name
	seen := map[change.Name]bool{}
	var visit func(change.Name)
	visit = func(table change.Name) {
		if seen[table] {
			return
		}
		seen[table] = true
		for _, parent := range parents[table] {
			visit(parent)
		}
		ordered = append(ordered, table)
	}
	for _, table := range tables {
		visit(table)
	}
	return ordered
}
