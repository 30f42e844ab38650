package change

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// Name identifies a stream. Schema and table stay a pair, since either may hold a dot.
type Name struct {
	Schema string `json:"schema"`
	Table  string `json:"table"`
}

// Compare orders names by schema, then table.
func (n Name) Compare(other Name) int {
	return cmp.Or(cmp.Compare(n.Schema, other.Schema), cmp.Compare(n.Table, other.Table))
}

// Shape describes the rows of a stream. It never changes once it is sealed.
type Shape struct {
	Name Name `json:"name"`
	// ID tells the table from an earlier one of the same name.
	ID      uint32   `json:"id"`
	Columns []Column `json:"columns"`
	// Computed columns are in no row: the target derives them from the others.
	Computed []Column `json:"computed,omitempty"`
	// Key indexes Columns. Without a key, a row is identified by all its values.
	Key        []int `json:"key,omitempty"`
	InsertOnly bool  `json:"insert_only,omitempty"`
	// Layout is equal between two shapes whose rows mean the same.
	Layout string `json:"layout"`
}

// Column is one column of a shape.
type Column struct {
	Name string `json:"name"`
	// Number stays with the column through renames.
	Number     int    `json:"number"`
	Type       *Type  `json:"type"`
	NotNull    bool   `json:"not_null,omitempty"`
	Expression string `json:"expression,omitempty"`
}

// Seal sets the shape's layout. Nullability and enum labels are left out, as no stored row depends on them.
func (s *Shape) Seal() *Shape {
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q %d %v %t", s.Name, s.ID, s.Key, s.InsertOnly)
	describeColumns(digest, s.Columns)
	describeColumns(digest, s.Computed)
	s.Layout = hex.EncodeToString(digest.Sum(nil)[:12])
	return s
}

func describeColumns(w io.Writer, columns []Column) {
	for _, c := range columns {
		_, _ = fmt.Fprintf(w, "|%q %d %q", c.Name, c.Number, c.Expression)
		c.Type.Walk(func(t *Type) { _, _ = fmt.Fprintf(w, " %q", t.Native) })
	}
}

// ColumnNames lists the names of the columns that rows hold.
func (s *Shape) ColumnNames() []string {
	names := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		names[i] = c.Name
	}
	return names
}

// KeyNames lists the names of the key's columns.
func (s *Shape) KeyNames() []string {
	names := make([]string, len(s.Key))
	for i, column := range s.Key {
		names[i] = s.Columns[column].Name
	}
	return names
}
