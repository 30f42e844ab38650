package control

import (
	"context"
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// Tick ticks or unticks the box of a schema, a table or a column, which is given by one, two or three names.
// An unticked box is an exact exclusion, so that tables and columns made later still arrive.
func (w *Wizard) Tick(ctx context.Context, names []string, on bool) error {
	source := &w.Job.Source
	if len(names) == 3 {
		source.ExcludeColumns = withRule(source.ExcludeColumns, spec.ExactRule(names...), !on)
		return nil
	}
	if len(names) != 1 && len(names) != 2 {
		return invalid("a box is named by a schema, and perhaps a table and a column")
	}
	catalog, _, err := w.Preview(ctx)
	if err != nil {
		return err
	}
	tables := slices.DeleteFunc(report.Sieve{}.Sift(catalog.Tables), func(table *report.CatalogTable) bool {
		return table.Schema != names[0] || len(names) == 2 && table.Table != names[1]
	})
	if len(names) == 1 && !on {
		source.ExcludeTables = withRule(without(source.ExcludeTables, exactRules(tables)), spec.SchemaRule(names[0]), true)
	} else {
		w.tickTables(tables, catalog.Tables, on)
	}
	return nil
}

// TickAll ticks or unticks every table that passes the sieve.
func (w *Wizard) TickAll(ctx context.Context, sieve report.Sieve, on bool) error {
	catalog, _, err := w.Preview(ctx)
	if err == nil {
		w.tickTables(sieve.Sift(catalog.Tables), catalog.Tables, on)
	}
	return err
}

func (w *Wizard) tickTables(tables []*report.CatalogTable, all []report.CatalogTable, on bool) {
	if on {
		w.admit(tables, all)
		return
	}
	for _, table := range tables {
		if table.Chosen {
			w.Job.Source.ExcludeTables = append(w.Job.Source.ExcludeTables, spec.ExactRule(table.Schema, table.Table))
		}
	}
}

// admit lifts the tables' exclusions. Where a whole schema was excluded, its other tables stay out one by one.
func (w *Wizard) admit(tables []*report.CatalogTable, all []report.CatalogTable) {
	source := &w.Job.Source
	admitted, schemas := exactRules(tables), map[string]bool{}
	for _, table := range tables {
		schemas[spec.SchemaRule(table.Schema).Text] = true
		if len(source.IncludeTables) > 0 && table.IncludedBy == "" && !table.Fixed {
			source.IncludeTables = append(source.IncludeTables, spec.ExactRule(table.Schema, table.Table))
		}
	}
	source.ExcludeTables = without(without(source.ExcludeTables, admitted), schemas)
	for _, table := range all {
		if rule := spec.ExactRule(table.Schema, table.Table); schemas[table.ExcludedBy] && !admitted[rule.Text] {
			source.ExcludeTables = append(source.ExcludeTables, rule)
		}
	}
}

func exactRules(tables []*report.CatalogTable) map[string]bool {
	texts := map[string]bool{}
	for _, table := range tables {
		texts[spec.ExactRule(table.Schema, table.Table).Text] = true
	}
	return texts
}

func without(rules spec.Rules, texts map[string]bool) spec.Rules {
	return slices.DeleteFunc(rules, func(rule spec.Rule) bool { return texts[rule.Text] })
}

func withRule(rules spec.Rules, rule spec.Rule, present bool) spec.Rules {
	if rules = without(rules, map[string]bool{rule.Text: true}); present {
		return append(rules, rule)
	}
	return rules
}
