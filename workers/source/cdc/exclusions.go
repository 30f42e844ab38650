package cdc

import (
	"tailrace/internal/spec"
	"tailrace/workers/change"
)

// exclusion has the names under which the rules first kept out a table, or some of its columns by their numbers.
// It holds for as long as the rules exclude those names, whatever the table and its columns are called by then.
type exclusion struct {
	Table   *change.Name            `json:"table,omitempty"`
	Columns map[int]spec.ColumnName `json:"columns,omitempty"`
	// Name and Numbers have the latest names, since a restore from a dump keeps neither OIDs nor columns' numbers.
	Name    change.Name    `json:"name"`
	Numbers map[string]int `json:"numbers,omitempty"`
}

// rememberExclusions covers tables that the job does not take, which a rename can bring in, and partitions, which
// can be detached.
func (c *chooser) rememberExclusions(s *schema) {
	exclusions := map[uint32]exclusion{}
	for _, root := range s.roots {
		ofRoot := c.exclusionOf(root)
		for _, member := range root.tree() {
			own := c.stillExcluded(member)
			own.inherit(ofRoot, root, member)
			if own.Table != nil || len(own.Columns) > 0 {
				exclusions[member.OID] = own.named(member)
			}
		}
	}
	c.memory.Exclusions = exclusions
}

func (e *exclusion) named(r *relation) exclusion {
	e.Name, e.Numbers = r.name(), map[string]int{}
	for _, a := range r.columns {
		if _, excluded := e.Columns[a.Number]; excluded {
			e.Numbers[a.Name] = a.Number
		}
	}
	return *e
}

// carryExclusions moves what was remembered of another database to the relations and columns of the same names.
func (c *chooser) carryExclusions(s *schema) {
	byName := map[change.Name]exclusion{}
	for _, earlier := range c.memory.Exclusions {
		byName[earlier.Name] = earlier
	}
	c.memory.Exclusions = map[uint32]exclusion{}
	for oid, r := range s.relations {
		earlier, columns := byName[r.name()], map[int]spec.ColumnName{}
		for name, number := range earlier.Numbers {
			columns[r.column(name).Number] = earlier.Columns[number]
		}
		c.memory.Exclusions[oid] = exclusion{Table: earlier.Table, Columns: columns}
	}
}

// stillExcluded is what was remembered of a relation, less what the rules have since let in.
func (c *chooser) stillExcluded(r *relation) exclusion {
	earlier, now := c.memory.Exclusions[r.OID], exclusion{Columns: map[int]spec.ColumnName{}}
	if earlier.Table != nil && c.selector.TableExcluded(earlier.Table.Schema, earlier.Table.Table) {
		now.Table = earlier.Table
	}
	for number, name := range earlier.Columns {
		if !c.selector.Column(name.Schema, name.Table, name.Column) {
			now.Columns[number] = name
		}
	}
	return now
}

func (c *chooser) exclusionOf(root *relation) exclusion {
	now := c.stillExcluded(root)
	if now.Table == nil && c.selector.TableExcluded(root.Schema, root.Table) {
		now.Table = new(root.name())
	}
	for _, a := range root.columns {
		if _, known := now.Columns[a.Number]; !known && !c.selector.Column(root.Schema, root.Table, a.Name) {
			now.Columns[a.Number] = spec.ColumnName{Schema: root.Schema, Table: root.Table, Column: a.Name}
		}
	}
	return now
}

// inherit goes by name, since a partition numbers its columns in its own way.
func (e *exclusion) inherit(ofRoot exclusion, root, member *relation) {
	if ofRoot.Table != nil {
		e.Table = ofRoot.Table
	}
	for _, a := range root.columns {
		if name, excluded := ofRoot.Columns[a.Number]; excluded {
			e.Columns[member.column(a.Name).Number] = name
		}
	}
}

func (c *chooser) excludesTable(root *relation) bool {
	return c.memory.Exclusions[root.OID].Table != nil
}

func (c *chooser) excludesColumn(a attribute) bool {
	_, excluded := c.memory.Exclusions[a.Relation].Columns[a.Number]
	return excluded
}
