package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// site is what the target database already has, as far as some tables are concerned. Planning a table adds to it
// the schemas and types that the plan creates.
type site struct {
	*Target
	tables  map[change.Name]*existing
	claims  map[change.Name]claim
	schemas map[string]bool
	types   typeBook
}

// existing is a relation that has the name of one of the job's tables.
type existing struct {
	OID         uint32
	Schema      string
	Table       string
	Kind        string
	Owner       string
	Owned       bool
	Writable    bool
	RowSecurity bool
	// Unlogged names the table, or those of its partitions, that a crash would empty behind the checkpoint's back.
	Unlogged []string
	// Triggers and ForeignKeys, in either direction, act on our writes unless the session skips them.
	Triggers    []string
	ForeignKeys bool
	Uniques     []unique

	columns []existingColumn
}

// unique is an index that can refuse a row. Columns is empty unless it is a plain unique one over whole columns.
type unique struct {
	Constraint string   `json:"constraint"`
	Primary    bool     `json:"primary"`
	Columns    []string `json:"columns"`
}

type existingColumn struct {
	Relation   uint32
	Name       string
	TypeOID    uint32
	Modifier   int32
	NotNull    bool
	HasDefault bool
	// Always is set for GENERATED ALWAYS AS IDENTITY, which no UPDATE may set.
	Always     bool
	Expression string

	typ *change.Type
}

type claim struct {
	Relation uint32
	Job      string
	JobName  string
	Source   change.Name
	// Created tables follow the source's types and key. HadRows ones may never simply be emptied.
	Created bool
	HadRows bool
	Active  bool
}

func (e *existing) column(name string) *existingColumn {
	if i := slices.IndexFunc(e.columns, func(c existingColumn) bool { return c.Name == name }); i >= 0 {
		return &e.columns[i]
	}
	return nil
}

func (e *existing) rows() string {
	return pgsql.Rows(change.Name{Schema: e.Schema, Table: e.Table}, e.Kind == "p")
}

func (u unique) covers(key []string) bool {
	return len(key) > 0 && slices.Equal(slices.Sorted(slices.Values(u.Columns)), slices.Sorted(slices.Values(key)))
}

func (e *existing) hasKey(key []string) bool {
	return slices.ContainsFunc(e.Uniques, func(u unique) bool { return u.covers(key) })
}

func (e *existing) hasOtherUnique(key []string) bool {
	return slices.ContainsFunc(e.Uniques, func(u unique) bool { return !u.covers(key) })
}

// A partition can have triggers, foreign keys and unique indexes of its own, which act on what is written to the root.
const existingQuery = `
	SELECT c.oid, nspname, relname, relkind::text, pg_get_userbyid(relowner), pg_has_role(relowner, 'USAGE'),
		has_schema_privilege(n.oid, 'USAGE') AND (SELECT bool_and(has_table_privilege(c.oid, needed))
			FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) needed),
		row_security_active(c.oid),
		ARRAY(SELECT oid::regclass::text FROM pg_class WHERE oid = ANY(tree) AND relkind = 'r' AND relpersistence = 'u' ORDER BY 1),
		ARRAY(SELECT DISTINCT tgname::text FROM pg_trigger WHERE tgrelid = ANY(tree) AND NOT tgisinternal AND tgenabled = 'O'),
		EXISTS (SELECT FROM pg_trigger WHERE tgrelid = ANY(tree) AND tgconstrrelid <> 0 AND tgisinternal)
			OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = ANY(tree) AND contype = 'f'),
		(SELECT jsonb_agg(jsonb_build_object('primary', indisprimary AND indrelid = c.oid,
				'constraint', (SELECT conname FROM pg_constraint WHERE conrelid = indrelid AND conindid = indexrelid AND contype = 'p'),
				'columns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = indrelid AND indrelid = c.oid
					AND attnum = ANY (indkey[:indnkeyatts - 1]) AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL)))
			FROM pg_index WHERE indrelid = ANY(tree) AND (indisunique OR indisexclusion)
				AND (indrelid = c.oid OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = indexrelid)))
	FROM unnest($1::name[], $2::name[]) wanted(schema, name)
	JOIN pg_namespace n ON nspname = wanted.schema JOIN pg_class c ON relnamespace = n.oid AND relname = wanted.name,
	LATERAL (WITH RECURSIVE members(oid) AS (
			SELECT c.oid UNION SELECT inhrelid FROM pg_inherits JOIN members m ON inhparent = m.oid WHERE c.relkind = 'p')
		SELECT array_agg(oid) AS tree FROM members) partitions`

const existingColumnsQuery = `
	SELECT attrelid, attname, atttypid, atttypmod, attnotnull, atthasdef OR attidentity <> '', attidentity = 'a',
		coalesce((SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
			WHERE attgenerated <> '' AND adrelid = attrelid AND adnum = attnum), '')
	FROM pg_attribute WHERE attrelid = ANY($1) AND attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum`

// catalogSettings undo, for one transaction, what suits writing but not reading the catalog.
var catalogSettings = []string{
	"SET LOCAL search_path = ''", "SET LOCAL enable_seqscan = on", "SET LOCAL enable_hashjoin = on",
	"SET LOCAL plan_cache_mode = force_custom_plan",
}

// surveySite reads in a transaction of its own, or in a savepoint of the one that is open.
func (t *Target) surveySite(ctx context.Context, db interface {
	Begin(context.Context) (pgx.Tx, error)
}, states []*change.TableState,
) (*site, error) {
	tx, err := db.Begin(ctx)
	if err != nil {
		return nil, err
	}
	// Rolling back also undoes the settings.
	defer func() { _ = tx.Rollback(ctx) }()
	if err := pgsql.ExecAll(ctx, tx.Conn(), catalogSettings); err != nil {
		return nil, err
	}
	var schemas, names []string
	for _, state := range states {
		name := t.TargetName(state.Shape.Name)
		schemas, names = append(schemas, name.Schema), append(names, name.Table)
	}
	s := &site{Target: t, tables: map[change.Name]*existing{}, claims: map[change.Name]claim{}, schemas: map[string]bool{}}
	if err := s.readTables(ctx, tx, schemas, names); err != nil {
		return nil, err
	}
	if err := s.readClaims(ctx, tx, schemas, names); err != nil {
		return nil, err
	}
	if err := s.readSchemas(ctx, tx); err != nil {
		return nil, err
	}
	return s, s.readTypes(ctx, tx, states)
}

func (s *site) readTables(ctx context.Context, tx pgx.Tx, schemas, names []string) error {
	rows, _ := tx.Query(ctx, existingQuery, schemas, names)
	tables, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[existing])
	if err != nil {
		return err
	}
	byOID := map[uint32]*existing{}
	var oids []uint32
	for _, table := range tables {
		s.tables[change.Name{Schema: table.Schema, Table: table.Table}], byOID[table.OID] = table, table
		oids = append(oids, table.OID)
	}
	rows, _ = tx.Query(ctx, existingColumnsQuery, oids)
	columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[existingColumn])
	for _, column := range columns {
		byOID[column.Relation].columns = append(byOID[column.Relation].columns, column)
	}
	return err
}

func (s *site) readClaims(ctx context.Context, tx pgx.Tx, schemas, names []string) error {
	if exists, err := hasBookkeeping(ctx, tx.Conn()); !exists || err != nil {
		return err
	}
	var name change.Name
	var c claim
	rows, _ := tx.Query(ctx, `
		SELECT target_schema, target_table, relation::oid, job, name, source_schema, source_table, created, had_rows, active
		FROM tailrace.claims JOIN tailrace.checkpoints USING (job)
		WHERE (target_schema, target_table) IN (SELECT * FROM unnest($1::text[], $2::text[]))`, schemas, names)
	_, err := pgx.ForEachRow(rows, []any{
		&name.Schema, &name.Table, &c.Relation, &c.Job, &c.JobName, &c.Source.Schema, &c.Source.Table, &c.Created, &c.HadRows, &c.Active,
	}, func() error {
		s.claims[name] = c
		return nil
	})
	return err
}

// readSchemas notes for each schema whether the role may create things in it.
func (s *site) readSchemas(ctx context.Context, tx pgx.Tx) error {
	var name string
	var allowed bool
	rows, _ := tx.Query(ctx,
		"SELECT nspname, has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE') FROM pg_namespace")
	_, err := pgx.ForEachRow(rows, []any{&name, &allowed}, func() error {
		s.schemas[name] = allowed
		return nil
	})
	return err
}
