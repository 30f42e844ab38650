package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// typeBook has the target's own types that share a name with one of the source's.
type typeBook struct {
	byName map[change.Name]*change.Type
	// extensions has the schema of each one that is installed.
	extensions map[string]string
	// installable has the extensions that the role may install.
	installable []string
	moneyScale  int
}

func (s *site) readTypes(ctx context.Context, tx pgx.Tx, states []*change.TableState) error {
	names, needsExtension := userTypeNames(states)
	rows, _ := tx.Query(ctx, "SELECT oid, -1 FROM pg_type WHERE typname = ANY($1) AND oid >= 16384", names)
	named, err := pgx.CollectRows(rows, pgx.RowToStructByPos[pgsql.TypeRef])
	if err != nil {
		return err
	}
	wanted := map[pgsql.TypeRef]bool{}
	for _, ref := range named {
		wanted[ref] = true
	}
	s.eachColumn(func(c *existingColumn) { wanted[pgsql.TypeRef{OID: c.TypeOID, Modifier: c.Modifier}] = true })
	types, err := pgsql.LoadTypes(ctx, tx, wanted)
	if err != nil {
		return err
	}
	s.eachColumn(func(c *existingColumn) { c.typ = types.Get(pgsql.TypeRef{OID: c.TypeOID, Modifier: c.Modifier}) })
	s.types = typeBook{byName: map[change.Name]*change.Type{}, extensions: map[string]string{}, moneyScale: types.MoneyScale}
	for _, ref := range named {
		found := types.Get(ref)
		s.types.byName[change.Name{Schema: found.Schema, Table: found.Name}] = found
	}
	if !needsExtension {
		return nil
	}
	return s.types.readExtensions(ctx, tx)
}

func (s *site) eachColumn(visit func(*existingColumn)) {
	for _, table := range s.tables {
		for i := range table.columns {
			visit(&table.columns[i])
		}
	}
}

func userTypeNames(states []*change.TableState) (names []string, needsExtension bool) {
	for _, state := range states {
		for _, column := range slices.Concat(state.Shape.Columns, state.Shape.Computed) {
			column.Type.Walk(func(t *change.Type) {
				if t.Schema != "" {
					names = append(names, t.Name)
					needsExtension = needsExtension || t.Extension != ""
				}
			})
		}
	}
	slices.Sort(names)
	return slices.Compact(names), needsExtension
}

func (b *typeBook) readExtensions(ctx context.Context, tx pgx.Tx) error {
	return tx.QueryRow(ctx, `
		SELECT (SELECT jsonb_object_agg(extname, nspname) FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace),
			ARRAY(SELECT DISTINCT name::text FROM pg_available_extension_versions
				WHERE current_setting('is_superuser')::bool
					OR (trusted OR NOT superuser) AND has_database_privilege(current_database(), 'CREATE'))`).
		Scan(&b.extensions, &b.installable)
}
