package report

import (
	"slices"
	"strings"
)

// Sieve narrows a catalog's tables down to those that someone is looking for.
type Sieve struct {
	// Search is part of the name of a schema, a table or a column.
	Search string `json:"search,omitempty"`
	// Only is one of the constants below, or empty for all tables.
	Only string `json:"only,omitempty"`
}

// Values of Sieve.Only.
const (
	OnlyChosen  = "chosen"
	OnlyLeftOut = "left_out"
	OnlyFlagged = "flagged"
)

// Sift returns the tables that pass, in order.
func (s Sieve) Sift(tables []CatalogTable) (passed []*CatalogTable) {
	search := strings.ToLower(strings.TrimSpace(s.Search))
	found := func(name string) bool { return strings.Contains(strings.ToLower(name), search) }
	for i := range tables {
		table := &tables[i]
		if s.admits(table) && (found(table.Schema+"."+table.Table) ||
			slices.ContainsFunc(table.Columns, func(c CatalogColumn) bool { return found(c.Name) })) {
			passed = append(passed, table)
		}
	}
	return passed
}

func (s Sieve) admits(table *CatalogTable) bool {
	switch s.Only {
	case OnlyChosen:
		return table.Replicated()
	case OnlyLeftOut:
		return !table.Replicated()
	case OnlyFlagged:
		return table.Keyless || len(table.Flags) > 0
	}
	return true
}

// Tally sums up some tables.
type Tally struct {
	Tables, Replicated, Keyless, Blocked, ColumnsWithheld int
	// Bytes is the size of the replicated ones.
	Bytes int64
}

// Add counts one more table.
func (t *Tally) Add(table *CatalogTable) {
	t.Tables++
	if !table.Replicated() {
		return
	}
	t.Replicated++
	t.Bytes += table.Bytes
	if table.Keyless {
		t.Keyless++
	}
	if slices.ContainsFunc(table.Flags, func(flag Flag) bool { return flag.Blocks }) {
		t.Blocked++
	}
	for _, column := range table.Columns {
		if !column.Chosen {
			t.ColumnsWithheld++
		}
	}
}

// Tallies sums up the whole catalog, and each schema.
func (c Catalog) Tallies() (all Tally, bySchema map[string]*Tally) {
	bySchema = map[string]*Tally{}
	for i := range c.Tables {
		table := &c.Tables[i]
		if bySchema[table.Schema] == nil {
			bySchema[table.Schema] = &Tally{}
		}
		all.Add(table)
		bySchema[table.Schema].Add(table)
	}
	return all, bySchema
}
