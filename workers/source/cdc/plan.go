package cdc

import (
	"fmt"
	"slices"

	"tailrace/internal/spec"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// plan is how one chosen table is replicated.
type plan struct {
	root   *relation
	leaves []*relation
	shape  *change.Shape
	origin *origin
	// withheld names the columns that stay out. Of those, underivable are generated ones that no rule excludes.
	withheld    []string
	underivable []string
	// listed has the columns that the publication sends, or is nil for all.
	listed  []string
	viaRoot bool
	// hidesRewrites is set if new files can mean changes that were not sent: a partition's truncate, or a spell as
	// an unlogged table, which only a publication that lists the table forbids.
	hidesRewrites bool
	// lacking has the leaves with no usable replica identity, and needFull those that are to be given FULL.
	lacking  []*relation
	needFull []*relation
	// publication names ours that the leaves belong in, if they can be published.
	publication string

	blocked    error
	unreadable error
	// check names the preflight check that blocked belongs to.
	check string
}

// Names of the checks that concern single tables.
const (
	checkIdentity    = "replica identity"
	checkOwnership   = "ownership"
	checkPublication = "publication"
	checkColumns     = "columns"
)

// block keeps the first reason, as later ones tend to follow from it.
func (p *plan) block(check string, err error) {
	if p.blocked == nil {
		p.check, p.blocked = check, err
	}
}

func (p *plan) refuse(check, fix, format string, args ...any) {
	p.block(check, &change.Fault{Cause: fmt.Sprintf(format, args...), Fix: fix})
}

// plan returns nil for a table that the job skips.
func (c *chooser) plan(s *schema, root *relation) *plan {
	p := &plan{
		root: root, leaves: root.leaves(), shape: &change.Shape{Name: root.name(), ID: root.OID},
		origin: &origin{Labels: map[uint32]string{}},
	}
	key, skipped := c.chooseKey(p)
	if skipped {
		return nil
	}
	if i := slices.IndexFunc(p.leaves, func(leaf *relation) bool { return !leaf.Logged }); i >= 0 {
		p.refuse(checkPublication, "Exclude the table, or make the partition an ordinary logged table.",
			"%s has the unlogged or foreign partition %s, whose changes cannot be read.", root.show(), p.leaves[i].show())
	}
	if !c.ownsPublications() {
		c.checkTheirPublication(s, p)
	}
	c.chooseColumns(s, p, key)
	if c.ownsPublications() {
		c.checkOurPublication(s, p)
	}
	p.unreadable = c.checkReadable(p)
	p.origin.Files = digest(p.leaves, func(leaf *relation) []uint32 { return []uint32{leaf.OID, leaf.File} })
	p.origin.Definition = digest(root.columns, func(a attribute) []uint32 { return []uint32{uint32(a.Number), a.Version} })
	p.origin.layout = p.shape.Seal().Layout
	return p
}

func (c *chooser) chooseKey(p *plan) (key []string, skipped bool) {
	key = p.root.key()
	p.lacking = slices.DeleteFunc(slices.Clone(p.leaves), func(leaf *relation) bool { return leaf.identifies(key, c.db.Version) })
	if len(p.lacking) == 0 {
		return key, false
	}
	switch c.selector.Keyless(p.root.Schema, p.root.Table) {
	case spec.Skip:
		return nil, true
	case spec.InsertOnly:
		p.shape.InsertOnly = true
		return nil, false
	case spec.FullIdentity:
		p.needFull = p.lacking
		if !p.root.canBeFull(c.db.Version) {
			p.refuse(checkIdentity, "Give the table a primary key and REPLICA IDENTITY DEFAULT, or choose insert_only or skip.",
				"%s has a virtual generated column, so under REPLICA IDENTITY FULL its updates would fail.", p.root.show())
		}
	default:
		p.refuse(checkIdentity, c.keylessFix(p),
			"%s has no usable replica identity: no primary key, or one that is deferrable, generated or not in use as such.",
			p.lacking[0].show())
	}
	return key, false
}

// checkReadable finds what would make a copy fail.
func (c *chooser) checkReadable(p *plan) error {
	user := pgsql.Ident(c.db.User)
	if p.root.RowSecurity {
		return &change.Fault{
			Cause: fmt.Sprintf("Row-level security on %s would hide rows from the copy.", p.root.show()),
			Fix:   fmt.Sprintf("ALTER ROLE %s BYPASSRLS;", user),
		}
	}
	denied := func(column change.Column) bool { return !p.root.column(column.Name).Readable }
	if !p.root.Usable || slices.ContainsFunc(p.shape.Columns, denied) {
		return &change.Fault{
			Cause: fmt.Sprintf("%s may not read %s.", c.db.User, p.root.show()),
			Fix:   fmt.Sprintf("GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON %s TO %[2]s;", pgsql.Ident(p.root.Schema), user, p.root.ident()),
		}
	}
	return nil
}
