package postgres

import (
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// columnType spells the SQL that parses and compares a column's values.
type columnType struct {
	// base is no domain and has no length: an explicit cast would cut a value that an assignment refuses.
	base     string
	operator string
}

func newColumnType(declared *change.Type) columnType {
	base := declared.Base()
	c := columnType{base: base.Name, operator: "OPERATOR(pg_catalog.=)"}
	if base.Schema != "" {
		c.base = pgsql.Ident(base.Schema, base.Name)
	}
	if base.Schema != "" && base.Kind == change.Other {
		c.operator = "OPERATOR(" + pgsql.Ident(base.Schema) + ".=)"
	}
	return c
}

// parse turns text into a value. The cast to regclass knows only names, unlike the type's own input.
func (c columnType) parse(text string) string {
	if c.base == "regclass" {
		return "pg_catalog.regclassin(" + text + "::cstring)"
	}
	return text + "::" + c.base
}

// equal can use an index. It casts both sides, since a domain over an enum has no = operator.
func (c columnType) equal(a, b string) string {
	return a + "::" + c.base + " " + c.operator + " " + b + "::" + c.base
}
