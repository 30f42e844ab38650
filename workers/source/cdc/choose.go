package cdc

import (
	"encoding/json"
	"slices"

	"tailrace/internal/spec"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// chooser applies a job's rules to each new reading of the catalog, and remembers what it decided.
type chooser struct {
	Config
	db       pgsql.Database
	selector *spec.Selector
	memory   memory
	origins  map[uint32]*origin
	serial   int64
}

// planSet is the outcome for one reading of the catalog.
type planSet struct {
	fingerprint string
	schema      *schema
	plans       []*plan
	// byRelation has each chosen table's plan under its own OID and those of its partitions.
	byRelation map[uint32]*plan
	// unlogged tables match the rules, but have no changes to read.
	unlogged []*relation
	catalog  *change.Catalog
}

func newChooser(config Config, db pgsql.Database, from change.Checkpoint) (*chooser, error) {
	selector, err := config.Spec.Selector()
	if err != nil {
		return nil, &change.Fault{Cause: err.Error(), Fix: "Correct the rule, and apply the job again."}
	}
	c := &chooser{Config: config, db: db, selector: selector}
	c.memory, c.origins, err = recall(from)
	return c, err
}

func (c *chooser) choose(s *schema) (*planSet, error) {
	c.serial++
	set := &planSet{schema: s, byRelation: map[uint32]*plan{}, catalog: &change.Catalog{Serial: c.serial}}
	if c.memory.Database != c.db.ID {
		c.carryExclusions(s)
		c.memory.Database = c.db.ID
	}
	c.rememberExclusions(s)
	for _, root := range s.roots {
		if !c.wants(s, root) {
			continue
		}
		if !root.Logged && !root.Partitioned {
			set.unlogged = append(set.unlogged, root)
		} else if p := c.plan(s, root); p != nil {
			set.add(p)
		}
	}
	c.rememberOrigins(set)
	return set, c.publishCatalog(set)
}

func (set *planSet) add(p *plan) {
	set.plans = append(set.plans, p)
	for _, member := range p.root.tree() {
		set.byRelation[member.OID] = p
	}
}

func (c *chooser) wants(s *schema, root *relation) bool {
	if c.excludesTable(root) || !c.selector.Table(root.Schema, root.Table) {
		return false
	}
	if heartbeat, ok := c.heartbeatTable(); ok && root.name() == heartbeat || c.Written(c.db.ID, root.Schema) {
		return false
	}
	if c.ownsPublications() || len(c.Spec.IncludeTables) > 0 {
		return true
	}
	// With no rule of its own, a job takes what the user's publication has.
	theirs := s.publications[c.Spec.Publication]
	return theirs != nil && slices.ContainsFunc(root.tree(), func(member *relation) bool {
		_, covered := theirs.covering(member)
		return covered
	})
}

func (c *chooser) rememberOrigins(set *planSet) {
	for oid, earlier := range c.origins {
		if set.schema.relations[oid] == nil {
			delete(c.origins, oid)
		} else if set.byRelation[oid] == nil {
			earlier.interrupted = true
		}
	}
	for _, p := range set.plans {
		p.origin.succeed(c.origins[p.root.OID], p.hidesRewrites)
		p.origin.interrupted = p.blocked != nil
		c.origins[p.root.OID] = p.origin
	}
}

func (c *chooser) publishCatalog(set *planSet) (err error) {
	for _, p := range set.plans {
		table := change.Table{Shape: p.shape, Revision: p.origin.revision, Blocked: p.blocked, Unreadable: p.unreadable}
		if table.Origin, err = json.Marshal(p.origin); err != nil {
			return err
		}
		for _, leaf := range p.leaves {
			table.EstimatedRows += leaf.Rows
		}
		set.catalog.Tables = append(set.catalog.Tables, table)
	}
	set.catalog.State, err = json.Marshal(c.memory)
	return err
}
