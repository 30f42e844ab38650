package pgsql

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
)

// TypeRef is a type as a column declares it.
type TypeRef struct {
	OID      uint32
	Modifier int32
}

// Types describes column types, with everything that they are built from.
type Types struct {
	rows  map[TypeRef]*typeRow
	built map[TypeRef]*change.Type
	// MoneyScale is the number of digits that the database gives to a fraction of money.
	MoneyScale int
}

type typeRow struct {
	TypeRef
	Class          string
	Schema         string
	Name           string
	Bare           string
	Native         string
	Extension      string
	Elem           TypeRef
	Labels         []string
	LabelIDs       []uint32
	FieldNames     []string
	FieldOIDs      []uint32
	FieldModifiers []int32
}

var builtinKinds = map[string]change.Kind{
	"bool": change.Boolean, "int2": change.Integer, "int4": change.Integer, "int8": change.Integer,
	"numeric": change.Decimal, "float4": change.Float, "float8": change.Float, "money": change.Money,
	"text": change.String, "varchar": change.String, "bpchar": change.String, "bytea": change.Bytes,
	"date": change.Date, "time": change.Time, "timetz": change.Time, "interval": change.Interval,
	"timestamp": change.Timestamp, "timestamptz": change.Timestamp,
	"json": change.JSON, "jsonb": change.JSON, "uuid": change.UUID,
}

var classKinds = map[string]change.Kind{
	"a": change.Array, "e": change.Enum, "d": change.Domain, "c": change.Composite, "r": change.Range,
	"m": change.Multirange,
}

const typesQuery = `
	SELECT t.oid, ref.modifier, CASE WHEN e.oid IS NULL THEN t.typtype::text ELSE 'a' END,
		n.nspname, t.typname, format_type(t.oid, -1), format_type(t.oid, ref.modifier),
		coalesce((SELECT extname FROM pg_depend JOIN pg_extension x ON x.oid = refobjid
			WHERE classid = 'pg_type'::regclass AND objid = t.oid AND deptype = 'e'), ''),
		coalesce(e.oid, r.rngsubtype, m.rngtypid, t.typbasetype), CASE WHEN e.oid IS NULL THEN t.typtypmod ELSE ref.modifier END,
		labels.*, fields.*
	FROM unnest($1::oid[], $2::int[]) ref(oid, modifier)
	JOIN pg_type t ON t.oid = ref.oid
	JOIN pg_namespace n ON n.oid = t.typnamespace
	LEFT JOIN pg_type e ON e.oid = t.typelem AND e.typarray = t.oid
	LEFT JOIN pg_range r ON r.rngtypid = t.oid
	LEFT JOIN pg_range m ON m.rngmultitypid = t.oid,
	LATERAL (SELECT array_agg(enumlabel::text ORDER BY enumsortorder), array_agg(oid ORDER BY enumsortorder)
		FROM pg_enum WHERE enumtypid = t.oid) labels,
	LATERAL (SELECT array_agg(attname::text ORDER BY attnum), array_agg(atttypid ORDER BY attnum),
			array_agg(atttypmod ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped) fields`

// LoadTypes reads the given types from the catalog. The transaction's search_path has to be empty.
func LoadTypes(ctx context.Context, tx pgx.Tx, wanted map[TypeRef]bool) (*Types, error) {
	types := &Types{rows: map[TypeRef]*typeRow{}, built: map[TypeRef]*change.Type{}}
	for len(wanted) > 0 {
		var err error
		if wanted, err = types.load(ctx, tx, wanted); err != nil {
			return nil, err
		}
	}
	// The session's own lc_monetary is pinned, but the stored amounts mean what the database's setting says.
	if _, err := tx.Exec(ctx, "SET LOCAL lc_monetary TO DEFAULT"); err != nil {
		return nil, err
	}
	err := tx.QueryRow(ctx, "SELECT scale($1::int::money::numeric)", 1).Scan(&types.MoneyScale)
	return types, err
}

// load reads one level of nesting, and returns the next.
func (t *Types) load(ctx context.Context, tx pgx.Tx, wanted map[TypeRef]bool) (map[TypeRef]bool, error) {
	var oids []uint32
	var modifiers []int32
	for ref := range wanted {
		if ref.OID != 0 && t.rows[ref] == nil {
			oids, modifiers = append(oids, ref.OID), append(modifiers, ref.Modifier)
		}
	}
	nested := map[TypeRef]bool{}
	var r typeRow
	rows, _ := tx.Query(ctx, typesQuery, oids, modifiers)
	_, err := pgx.ForEachRow(rows, []any{
		&r.OID, &r.Modifier, &r.Class, &r.Schema, &r.Name, &r.Bare, &r.Native, &r.Extension, &r.Elem.OID,
		&r.Elem.Modifier, &r.Labels, &r.LabelIDs, &r.FieldNames, &r.FieldOIDs, &r.FieldModifiers,
	}, func() error {
		t.rows[r.TypeRef] = new(r)
		if r.Elem.OID != 0 {
			nested[r.Elem] = true
		}
		for i, oid := range r.FieldOIDs {
			nested[TypeRef{oid, r.FieldModifiers[i]}] = true
		}
		return nil
	})
	return nested, err
}

// Get describes a type that was loaded.
func (t *Types) Get(ref TypeRef) *change.Type {
	if built := t.built[ref]; built != nil {
		return built
	}
	row := t.rows[ref]
	built := t.describe(row)
	if row.Elem.OID != 0 {
		built.Elem = t.Get(row.Elem)
	}
	for i, name := range row.FieldNames {
		field := t.Get(TypeRef{row.FieldOIDs[i], row.FieldModifiers[i]})
		built.Fields = append(built.Fields, change.Column{Name: name, Number: i + 1, Type: field})
	}
	t.built[ref] = built
	return built
}

func (t *Types) describe(row *typeRow) *change.Type {
	described := &change.Type{Kind: change.Other, Native: row.Native, Name: row.Bare, Labels: row.Labels}
	if kind, ok := classKinds[row.Class]; ok {
		described.Kind = kind
	}
	if row.Schema != "pg_catalog" && row.Schema != "information_schema" {
		described.Schema, described.Name, described.Extension = row.Schema, row.Name, row.Extension
		described.Modifier = strings.TrimPrefix(row.Native, row.Bare)
		return described
	}
	if kind, ok := builtinKinds[row.Name]; ok {
		described.Kind = kind
	}
	if open := strings.IndexByte(row.Native, '('); open >= 0 {
		described.Modifier = row.Native[open : strings.IndexByte(row.Native, ')')+1]
	}
	if described.Kind == change.Money {
		described.Scale = t.MoneyScale
	}
	return described
}

// Labels adds every enum label that a type can hold to labels, by the OID that outlasts a rename.
func (t *Types) Labels(ref TypeRef, labels map[uint32]string) {
	row := t.rows[ref]
	if row == nil {
		return
	}
	for i, id := range row.LabelIDs {
		labels[id] = row.Labels[i]
	}
	t.Labels(row.Elem, labels)
	for i, oid := range row.FieldOIDs {
		t.Labels(TypeRef{oid, row.FieldModifiers[i]}, labels)
	}
}
