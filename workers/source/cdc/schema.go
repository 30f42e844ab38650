package cdc

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// schema is the source's catalog at one moment.
type schema struct {
	relations map[uint32]*relation
	// roots are the tables that rules can choose, by name: all but partitions.
	roots        []*relation
	types        *pgsql.Types
	publications map[string]*publication
}

type relation struct {
	OID       uint32
	Namespace uint32
	Schema    string
	Table     string
	ParentOID uint32
	// Attachment and Placement change when it leaves its parent or its schema, even if it comes back.
	Attachment  uint32
	Placement   uint32
	Partitioned bool
	// Logged is false for unlogged and foreign tables, whose changes are not in the WAL.
	Logged      bool
	Identity    string
	File        uint32
	Rows        int64
	Owner       string
	Owned       bool
	Usable      bool
	RowSecurity bool
	// PrimaryKey and IdentityKey are empty unless their index can serve as a replica identity.
	PrimaryKey  []string
	IdentityKey []string

	columns    []attribute
	parent     *relation
	partitions []*relation
}

type attribute struct {
	Relation uint32
	Number   int
	Name     string
	TypeOID  uint32
	Modifier int32
	NotNull  bool
	// Generated is "s" for a stored and "v" for a virtual generated column.
	Generated string
	// Version changes with any ALTER of the column.
	Version  uint32
	Readable bool
	// Expression is set for a generated column that needs nothing but built-ins and the columns in Inputs.
	Expression string
	Inputs     []int
}

func (r *relation) name() change.Name { return change.Name{Schema: r.Schema, Table: r.Table} }
func (r *relation) ident() string     { return pgsql.TableIdent(r.name()) }
func (r *relation) show() string      { return pgsql.Show(r.name()) }

func (a attribute) typeRef() pgsql.TypeRef {
	return pgsql.TypeRef{OID: a.TypeOID, Modifier: a.Modifier}
}

// tree lists the relation and all its partitions.
func (r *relation) tree() []*relation {
	all := []*relation{r}
	for _, partition := range r.partitions {
		all = append(all, partition.tree()...)
	}
	return all
}

// leaves lists the relations that hold the rows.
func (r *relation) leaves() []*relation {
	return slices.DeleteFunc(r.tree(), func(member *relation) bool { return member.Partitioned })
}

func (r *relation) column(name string) attribute {
	if i := slices.IndexFunc(r.columns, func(a attribute) bool { return a.Name == name }); i >= 0 {
		return r.columns[i]
	}
	return attribute{}
}

const userRelations = `
	SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.oid >= 16384 AND (relkind IN ('r', 'p') OR relkind = 'f' AND relispartition) AND relpersistence <> 't'
		AND nspname NOT IN ('` + pgsql.OwnSchema + `', 'information_schema')`

const relationsQuery = `
	WITH keys AS (
		SELECT indrelid, indisprimary, indisreplident, ARRAY(
			SELECT attname::text FROM unnest(indkey[:indnkeyatts - 1]) WITH ORDINALITY k(number, place)
			JOIN pg_attribute ON attrelid = indrelid AND attnum = number ORDER BY place) AS names
		FROM pg_index WHERE (indisprimary OR indisreplident) AND indisvalid AND indimmediate)
	SELECT c.oid, relnamespace, nspname, relname, coalesce(inhparent, 0), coalesce(pg_inherits.xmin, '0'), coalesce(placed.xmin, '0'),
		relkind = 'p', relkind <> 'f' AND relpersistence = 'p', relreplident::text, relfilenode, greatest(reltuples, 0)::bigint,
		pg_get_userbyid(relowner), pg_has_role(relowner, 'USAGE'), coalesce(has_schema_privilege(n.oid, 'USAGE'), false),
		row_security_active(c.oid), p.names, i.names
	FROM (` + userRelations + `) c
	JOIN pg_namespace n ON n.oid = relnamespace
	LEFT JOIN pg_inherits ON inhrelid = c.oid AND relispartition
	LEFT JOIN pg_depend placed ON classid = 'pg_class'::regclass AND objid = c.oid AND refclassid = 'pg_namespace'::regclass
	LEFT JOIN keys p ON p.indrelid = c.oid AND p.indisprimary
	LEFT JOIN keys i ON i.indrelid = c.oid AND i.indisreplident
	WHERE NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
	ORDER BY nspname, relname`

// PostgreSQL 14 records what a generated column needs under the column, later versions under its expression.
const attributesQuery = `
	SELECT attrelid, attnum, attname, atttypid, atttypmod, attnotnull, attgenerated::text, a.xmin,
		coalesce(has_column_privilege(attrelid, attnum, 'SELECT'), false), coalesce(g.expression, ''), g.inputs
	FROM pg_attribute a
	LEFT JOIN LATERAL (
		SELECT pg_get_expr(adbin, adrelid) AS expression, inputs FROM pg_attrdef d, LATERAL (
			SELECT bool_and(refobjid < 16384 OR refobjid = adrelid) AS portable,
				array_agg(refobjsubid) FILTER (WHERE refobjid = adrelid AND refobjsubid NOT IN (0, adnum)) AS inputs
			FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid
				OR classid = 'pg_class'::regclass AND objid = adrelid AND objsubid = adnum) needs
		WHERE attgenerated <> '' AND adrelid = attrelid AND adnum = attnum AND portable OFFSET 0) g ON true
	WHERE attrelid IN (SELECT oid FROM (` + userRelations + `) c) AND attnum > 0 AND NOT attisdropped
	ORDER BY attrelid, attnum`

func readSchema(ctx context.Context, conn *pgx.Conn, publications []string) (*schema, error) {
	s := &schema{relations: map[uint32]*relation{}}
	return s, pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
		if err := s.readRelations(ctx, tx); err != nil {
			return err
		}
		if s.publications, err = readPublications(ctx, tx, publications); err != nil {
			return err
		}
		return s.readColumns(ctx, tx)
	})
}

func (s *schema) readRelations(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, relationsQuery)
	relations, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[relation])
	for _, r := range relations {
		s.relations[r.OID] = r
	}
	for _, r := range relations {
		if r.parent = s.relations[r.ParentOID]; r.parent != nil {
			r.parent.partitions = append(r.parent.partitions, r)
		} else if r.ParentOID == 0 {
			s.roots = append(s.roots, r)
		}
	}
	return err
}

func (s *schema) readColumns(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, attributesQuery)
	attributes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[attribute])
	if err != nil {
		return err
	}
	used := map[pgsql.TypeRef]bool{}
	for _, a := range attributes {
		if r := s.relations[a.Relation]; r != nil {
			r.columns = append(r.columns, a)
			used[a.typeRef()] = true
		}
	}
	s.types, err = pgsql.LoadTypes(ctx, tx, used)
	return err
}
