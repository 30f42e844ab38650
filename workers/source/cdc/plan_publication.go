package cdc

import (
	"errors"
	"fmt"
	"slices"

	"tailrace/workers/pgsql"
)

// errUnpublished passes as soon as the publisher gets its locks.
var errUnpublished = errors.New("waiting for a lock on the source, to publish the table")

func (c *chooser) checkTheirPublication(s *schema, p *plan) {
	theirs := s.publications[c.Spec.Publication]
	if theirs == nil {
		p.block(checkPublication, c.missingPublication())
		return
	}
	name := pgsql.Ident(theirs.Name)
	p.viaRoot = theirs.ViaRoot && p.root.Partitioned
	if !theirs.Inserts || !theirs.Everything && !p.shape.InsertOnly {
		p.refuse(checkPublication, fmt.Sprintf("ALTER PUBLICATION %s SET (publish = 'insert, update, delete, truncate');", name),
			"The publication %s leaves out some operations, so the target would drift.", name)
	}
	for _, leaf := range p.leaves {
		c.checkTheirEntry(p, theirs, leaf)
	}
	c.checkFullIdentity(p)
	p.origin.Coverage = coverage(p, theirs)
}

func (c *chooser) checkTheirEntry(p *plan, theirs *publication, leaf *relation) {
	name := pgsql.Ident(theirs.Name)
	entry, covered := theirs.covering(leaf)
	switch {
	case !covered:
		p.refuse(checkPublication, fmt.Sprintf("As the table's owner: ALTER PUBLICATION %s ADD TABLE %s; or exclude the table.",
			name, pgsql.Rows(p.root.name(), p.root.Partitioned)),
			"%s matches the job's rules, but is not in the publication %s.", leaf.show(), name)
	case entry.Filtered || entry.Columns != nil && p.root.Partitioned:
		p.refuse(checkPublication, "Publish the whole table, and leave columns out with source.exclude_columns.",
			"The publication %s has a row filter on %s, or a column list on its partitions.", name, p.root.show())
	case entry.Columns != nil:
		p.listed = []string{}
		for _, a := range p.root.columns {
			if slices.Contains(entry.Columns, a.Number) {
				p.listed = append(p.listed, a.Name)
			}
		}
	}
}

func (c *chooser) checkFullIdentity(p *plan) {
	for _, leaf := range p.needFull {
		if !leaf.Owned {
			p.refuse(checkOwnership, fmt.Sprintf("As the table's owner: ALTER TABLE %s REPLICA IDENTITY FULL;", leaf.ident()),
				"%s needs REPLICA IDENTITY FULL, and %s does not own it.", leaf.show(), c.db.User)
		}
	}
	if len(p.needFull) > 0 {
		p.block(checkIdentity, errUnpublished)
	}
}

// checkOurPublication decides where the table belongs. Leaves are published one by one, so that a new partition
// without a replica identity cannot break the application's updates, and a partition's truncate is in the stream.
func (c *chooser) checkOurPublication(s *schema, p *plan) {
	name := c.fullPublication()
	if p.shape.InsertOnly {
		name = c.insertPublication()
	}
	ours := s.publications[name]
	if ours == nil {
		ours = &publication{}
	}
	outside := slices.DeleteFunc(slices.Clone(p.leaves), func(leaf *relation) bool { return ours.tables[leaf.OID].OID != 0 })
	for _, leaf := range outside {
		if !leaf.Owned || !leaf.Usable {
			p.refuse(checkOwnership, c.ownershipFix(p, leaf),
				"%s cannot publish %s, which belongs to %s.", c.db.User, leaf.show(), leaf.Owner)
		}
	}
	c.checkFullIdentity(p)
	if p.blocked == nil || errors.Is(p.blocked, errUnpublished) {
		p.publication = name
	}
	if len(outside) > 0 {
		p.block(checkPublication, errUnpublished)
	}
	p.origin.Coverage = coverage(p, ours)
}

func (c *chooser) ownershipFix(p *plan, leaf *relation) string {
	return fmt.Sprintf("As the owner: CREATE PUBLICATION tailrace FOR TABLE %s; and set source.publication to tailrace. "+
		"Or let Tailrace act as the owner: GRANT %s TO %s;",
		pgsql.Rows(p.root.name(), p.root.Partitioned), pgsql.Ident(leaf.Owner), pgsql.Ident(c.db.User))
}

func coverage(p *plan, by *publication) uint64 {
	return digest(p.leaves, func(leaf *relation) [2]uint32 {
		entry, _ := by.covering(leaf)
		return [2]uint32{leaf.OID, entry.OID}
	})
}
