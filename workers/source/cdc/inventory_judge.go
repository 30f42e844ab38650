package cdc

import (
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// deciders has, by list and name, the first rule that matches.
type deciders map[string]map[string]string

func decidersOf(matches []spec.Match) deciders {
	d := deciders{}
	for _, match := range slices.Backward(matches) {
		if d[match.List] == nil {
			d[match.List] = map[string]string{}
		}
		for _, name := range match.Matches {
			d[match.List][name] = match.Rule
		}
	}
	return d
}

// judge applies one set of rules to tables that have had none.
type judge struct {
	*chooser
	schema   *schema
	deciders deciders
}

func (j judge) table(table *report.CatalogTable, root *relation) {
	name := root.show()
	table.IncludedBy, table.ExcludedBy = j.deciders[spec.IncludeTables][name], j.deciders[spec.ExcludeTables][name]
	table.Chosen = j.wants(j.schema, root) && !isUnlogged(root)
	switch table.ExcludedBy {
	case "":
		table.Fixed = !table.Chosen && j.selector.Table(root.Schema, root.Table)
	case spec.ExactRule(root.Schema, root.Table).Text, spec.SchemaRule(root.Schema).Text:
	default:
		table.Fixed = true
	}
	if !table.Chosen {
		return
	}
	if table.Keyless {
		table.KeylessChoice = string(j.selector.Keyless(root.Schema, root.Table))
	}
	harmed := j.columns(table, name)
	hasGenerated := slices.ContainsFunc(root.columns, func(a attribute) bool { return a.Generated != "" })
	if harmed || hasGenerated || table.Keyless || len(table.Flags) > 0 {
		j.planAgain(table, root)
	}
}

func (j judge) planAgain(table *report.CatalogTable, root *relation) {
	j.rememberExclusions(&schema{roots: []*relation{root}})
	p := j.plan(j.schema, root)
	if p == nil {
		table.Skipped, table.Flags = true, nil
		return
	}
	table.Flags = flagsOf(p)
	for i := range table.Columns {
		if column := &table.Columns[i]; column.Chosen && slices.Contains(p.withheld, column.Name) {
			column.Verdict = report.Verdict{Fixed: true}
		}
	}
}

// columns reports whether the rules withhold a key column, or all of them.
func (j judge) columns(table *report.CatalogTable, tableName string) (harmed bool) {
	table.Columns = slices.Clone(table.Columns)
	anyChosen := false
	for i := range table.Columns {
		column := &table.Columns[i]
		if !j.selector.Column(table.Schema, table.Table, column.Name) {
			column.Chosen, column.ExcludedBy = false, j.deciders[spec.ExcludeColumns][spec.QualifiedColumn(tableName, column.Name)]
			column.Fixed = column.ExcludedBy != spec.ExactRule(table.Schema, table.Table, column.Name).Text
		} else if len(j.Spec.IncludeColumns) > 0 {
			column.IncludedBy = j.deciders[spec.IncludeColumns][spec.QualifiedColumn(tableName, column.Name)]
		}
		column.Fixed = column.Fixed || column.Key && column.Chosen
		harmed, anyChosen = harmed || column.Key && !column.Chosen, anyChosen || column.Chosen
	}
	return harmed || !anyChosen
}
