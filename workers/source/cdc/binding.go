package cdc

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pglogrepl"

	"tailrace/workers/change"
)

// binding ties the columns that the stream announced for a relation to the plan for its table.
type binding struct {
	announced *pglogrepl.RelationMessage
	plans     *planSet
	// plan is nil if the relation's changes are not wanted.
	plan  *plan
	shape *change.Shape
	// places has the place in a tuple of each of the shape's columns. It is nil if the tuples are from a time when
	// the table was different, so that their columns' identity cannot be proved.
	places []int
}

func (d *decoder) bind(ctx context.Context, oid uint32) (*binding, error) {
	b := d.bindings[oid]
	if b == nil {
		return nil, fmt.Errorf("a change came for relation %d, which the stream never announced", oid)
	}
	plans := d.source.plans.Load()
	if b.plans == nil {
		// The stream names columns but does not number them. A catalog read after the commit shows whether the
		// names still mean the columns that were chosen.
		var err error
		if plans, err = d.source.plansAfter(ctx, d.position.Commit); err != nil {
			return nil, err
		}
	}
	if b.plans != plans {
		b.rebind(plans)
	}
	return b, nil
}

func (b *binding) rebind(plans *planSet) {
	b.plans, b.plan = plans, plans.byRelation[b.announced.RelationID]
	if b.plan == nil || b.plan.blocked != nil {
		b.plan, b.places = nil, nil
		return
	}
	if b.places != nil && b.shape.Layout == b.plan.shape.Layout {
		return
	}
	b.shape, b.places = b.plan.shape, nil
	if b.sameColumns(plans.schema.relations[b.announced.RelationID]) && b.sameIdentity() {
		for _, column := range b.shape.Columns {
			b.places = append(b.places, b.place(column.Name))
		}
	}
}

func (b *binding) place(name string) int {
	return slices.IndexFunc(b.announced.Columns, func(c *pglogrepl.RelationMessageColumn) bool { return c.Name == name })
}

// sameColumns leaves generated columns aside, as only some versions and publications send them.
func (b *binding) sameColumns(r *relation) bool {
	announced := b.announced.Columns
	for _, a := range r.columns {
		present := len(announced) > 0 && announced[0].Name == a.Name &&
			announced[0].DataType == a.TypeOID && announced[0].TypeModifier == a.Modifier
		if present {
			announced = announced[1:]
		} else if a.Generated == "" && b.plan.publishes(a) {
			return false
		}
	}
	return len(announced) == 0
}

// sameIdentity reports whether an update without an old row is sure to have kept its key. Sent by way of the root,
// a change has the root's flags but its leaf's old row, and the plan has checked the leaves.
func (b *binding) sameIdentity() bool {
	if b.shape.InsertOnly || b.plan.viaRoot || string(b.announced.ReplicaIdentity) == identityFull {
		return true
	}
	unflagged := func(name string) bool { return b.announced.Columns[b.place(name)].Flags&1 == 0 }
	return len(b.shape.Key) > 0 && !slices.ContainsFunc(b.shape.KeyNames(), unflagged)
}
