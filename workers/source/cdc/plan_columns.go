package cdc

import (
	"slices"

	"tailrace/workers/change"
)

func (c *chooser) chooseColumns(s *schema, p *plan, key []string) {
	var generated []attribute
	for _, a := range p.root.columns {
		switch {
		case c.excludesColumn(a) || a.Generated == "" && !p.publishes(a):
			p.withheld = append(p.withheld, a.Name)
		case a.Generated != "":
			generated = append(generated, a)
		default:
			p.shape.Columns = append(p.shape.Columns, s.describe(a))
			s.types.Labels(a.typeRef(), p.origin.Labels)
		}
	}
	for _, a := range generated {
		p.derive(s, a)
	}
	if len(p.shape.Columns) == 0 {
		p.refuse(checkColumns, "Exclude the table instead.", "No column of %s is left to send.", p.root.show())
	}
	p.setKey(key)
}

func (p *plan) publishes(a attribute) bool {
	return p.listed == nil || slices.Contains(p.listed, a.Name)
}

// derive has the target compute a generated column, which the stream does not carry, if it has all the inputs.
func (p *plan) derive(s *schema, a attribute) {
	missing := func(number int) bool {
		return !slices.ContainsFunc(p.shape.Columns, func(sent change.Column) bool { return sent.Number == number })
	}
	if a.Expression == "" || slices.ContainsFunc(a.Inputs, missing) {
		p.withheld, p.underivable = append(p.withheld, a.Name), append(p.underivable, a.Name)
		return
	}
	p.shape.Computed = append(p.shape.Computed, s.describe(a))
}

func (p *plan) setKey(key []string) {
	sent := p.shape.ColumnNames()
	for _, name := range key {
		place := slices.Index(sent, name)
		if place < 0 {
			p.shape.Key = nil
			p.refuse(checkColumns, "Let the column through, or exclude the table.",
				"The column %s is part of the key of %s, and cannot be left out.", name, p.root.show())
			return
		}
		p.shape.Key = append(p.shape.Key, place)
	}
}

func (s *schema) describe(a attribute) change.Column {
	return change.Column{
		Name: a.Name, Number: a.Number, Type: s.types.Get(a.typeRef()), NotNull: a.NotNull, Expression: a.Expression,
	}
}
