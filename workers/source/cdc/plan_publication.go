package cdc

import (
	"errors"
	"fmt"
	"slices"

	"tailrace/workers/pgsql"
)

// errUnpublished passes as soon as the publisher gets its locks.
var errUnpublished = errors.New("waiting for a lock on the source, or for the next poll of its catalog, to publish the table")

func (c *chooser) checkTheirPublication(s *schema, p *plan) {
	theirs := s.publications[c.Spec.Publication]
	if theirs == nil {
		p.block(checkPublication, c.missingPublication(nil))
		return
	}
	p.viaRoot = theirs.ViaRoot && p.root.Partitioned
	p.hidesRewrites = p.viaRoot || theirs.AllTables || len(theirs.schemas) > 0
	p.checkOperations(theirs)
	for _, leaf := range p.leaves {
		if entry, covered := theirs.covering(leaf); covered {
			p.checkEntry(theirs, entry)
		} else {
			p.refuse(checkPublication, c.addTableFix(p, theirs),
				"%s matches the job's rules, but is not in the publication %s.", leaf.show(), pgsql.Ident(theirs.Name))
		}
	}
	c.checkFullIdentity(p)
	p.origin.Coverage = coverage(p, theirs)
}

func (p *plan) checkOperations(in *publication) {
	if in.Inserts && (in.Everything || p.shape.InsertOnly) {
		return
	}
	operations := allOperations
	if p.shape.InsertOnly {
		operations = insertOperations
	}
	name := pgsql.Ident(in.Name)
	fix := script("-- Updates will fail on any of its tables that has no replica identity, so check those first.",
		fmt.Sprintf("ALTER PUBLICATION %s SET (publish = '%s');", name, operations))
	p.refuse(checkPublication, fix, "The publication %s leaves out some operations, so the target would drift.", name)
}

func (p *plan) checkEntry(in *publication, entry membership) {
	switch {
	case entry.Filtered || entry.Columns != nil && p.root.Partitioned:
		p.refuse(checkPublication, publishWholeFix(in, entry.table),
			"The publication %s has a row filter on %s, or a column list on its partitions.", pgsql.Ident(in.Name), p.root.show())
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
			p.refuse(checkOwnership, script(asOwner, c.identitySQL(p)),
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
		ours = &publication{Inserts: true, Everything: true}
	}
	outside := slices.DeleteFunc(slices.Clone(p.leaves), func(leaf *relation) bool { return ours.tables[leaf.OID].OID != 0 })
	for _, leaf := range outside {
		if !leaf.Owned || !leaf.Usable {
			p.refuse(checkOwnership, c.actAsOwnerSQL(leaf),
				"%s cannot publish %s, which belongs to %s.", c.db.User, leaf.show(), leaf.Owner)
		}
	}
	c.checkFullIdentity(p)
	if p.blocked == nil || errors.Is(p.blocked, errUnpublished) {
		p.publication = name
	}
	p.checkOperations(ours)
	if len(outside) > 0 {
		p.block(checkPublication, errUnpublished)
	}
	p.origin.Coverage = coverage(p, ours)
}

func coverage(p *plan, by *publication) uint64 {
	return digest(p.root.tree(), func(member *relation) []uint32 {
		entry, _ := by.covering(member)
		return []uint32{member.OID, member.Attachment, member.Placement, entry.OID, by.Version}
	})
}
