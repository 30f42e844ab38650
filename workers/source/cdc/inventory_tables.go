package cdc

import (
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/workers/change"
)

var flagLabels = map[string]string{
	checkIdentity:    "Needs a choice",
	checkOwnership:   "Not owned",
	checkPublication: "Outside the publication",
	checkColumns:     "Missing columns",
}

func (v *Inventory) chooserFor(source spec.Source) (*chooser, error) {
	config := v.config
	config.Spec = source
	return newChooser(config, v.db, change.Checkpoint{})
}

// unruledTables plans every table once. Rules change few of the plans, so a preview redoes only those.
func (v *Inventory) unruledTables(publication string) ([]report.CatalogTable, error) {
	if tables, ok := v.unruled[publication]; ok {
		return tables, nil
	}
	c, err := v.chooserFor(spec.Source{Publication: publication, Keyless: spec.Keyless{Default: spec.InsertOnly}})
	if err != nil {
		return nil, err
	}
	tables := make([]report.CatalogTable, len(v.schema.roots))
	for i, root := range v.schema.roots {
		tables[i] = v.describeTable(c.plan(v.schema, root))
	}
	v.unruled = map[string][]report.CatalogTable{publication: tables}
	return tables, nil
}

func (v *Inventory) describeTable(p *plan) report.CatalogTable {
	table := report.CatalogTable{Schema: p.root.Schema, Table: p.root.Table, Keyless: p.shape.InsertOnly, Flags: flagsOf(p)}
	for _, leaf := range p.leaves {
		table.RowsEstimated += leaf.Rows
		table.Bytes += v.bytes[leaf.OID]
	}
	key := p.root.key()
	for _, a := range p.root.columns {
		withheld := slices.Contains(p.withheld, a.Name)
		table.Columns = append(table.Columns, report.CatalogColumn{
			Name: a.Name, Type: v.schema.types.Get(a.typeRef()).Native, Key: !table.Keyless && slices.Contains(key, a.Name),
			Verdict: report.Verdict{Chosen: !withheld, Fixed: withheld},
		})
	}
	return table
}

func isUnlogged(root *relation) bool { return !root.Logged && !root.Partitioned }

func flagsOf(p *plan) (flags []report.Flag) {
	if isUnlogged(p.root) {
		return []report.Flag{{
			Label: "Unlogged", Message: "Its changes are not in the WAL, so it is left out.",
			Fix: "ALTER TABLE " + p.root.ident() + " SET LOGGED;",
		}}
	}
	if fault := change.AsFault(p.blocked); fault != nil {
		flags = append(flags, report.Flag{Label: flagLabels[p.check], Message: fault.Cause, Fix: fault.Fix, Blocks: true})
	}
	if fault := change.AsFault(p.unreadable); fault != nil {
		flags = append(flags, report.Flag{Label: "Unreadable", Message: fault.Cause, Fix: fault.Fix, Blocks: true})
	}
	return flags
}
