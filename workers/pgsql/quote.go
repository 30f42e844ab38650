package pgsql

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/spec"
	"tailrace/workers/change"
)

// Ident quotes the parts of a name, and joins them with dots.
func Ident(parts ...string) string {
	return pgx.Identifier(parts).Sanitize()
}

// TableIdent quotes a table's name.
func TableIdent(name change.Name) string {
	return Ident(name.Schema, name.Table)
}

// Rows names a table's own rows in a query: its partitions' too, but not those of tables that inherit from it.
func Rows(name change.Name, partitioned bool) string {
	if partitioned {
		return TableIdent(name)
	}
	return "ONLY " + TableIdent(name)
}

// IdentList quotes column names, each after the prefix, and joins them with commas.
func IdentList(prefix string, names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = prefix + Ident(name)
	}
	return strings.Join(quoted, ", ")
}

// RowText is an expression for the columns as one text, which compares exactly even where a type's equality is
// loose or missing.
func RowText(prefix string, names []string) string {
	return RowTextOf(IdentList(prefix, names))
}

// RowTextOf is RowText for a list of expressions.
func RowTextOf(list string) string {
	return "ROW(" + list + `)::text COLLATE "C"`
}

// Literal quotes text for statements that take no parameters.
func Literal(text string) string {
	quoted := PlainLiteral(text)
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// Show spells a table's name for people.
func Show(name change.Name) string {
	return spec.QualifiedName(name.Schema, name.Table)
}

// PlainLiteral quotes text for replication commands, which know no backslash escapes.
func PlainLiteral(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
