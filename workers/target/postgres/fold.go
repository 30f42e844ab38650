package postgres

import (
	"slices"
	"strings"

	"tailrace/workers/change"
)

// fold reduces a run of changes to one table to their net effect on each key.
type fold struct {
	places  map[string]int
	entries []entry
}

// entry is the net effect on one key. In a keyless table, the key is the whole row.
type entry struct {
	// key is a change.Row of the key's cells.
	key string
	// row is nil if the key ends up without one.
	row change.Row
	// copies counts the rows to insert. With none, row is an update.
	copies int
	// removals counts the rows that the target has under the key, and that are deleted first.
	removals int
}

func (f *fold) at(key change.Row) *entry {
	place, known := f.places[string(key)]
	if !known {
		if f.places == nil {
			f.places = map[string]int{}
		}
		place = len(f.entries)
		f.entries = append(f.entries, entry{key: string(key)})
		f.places[f.entries[place].key] = place
	}
	return &f.entries[place]
}

func (f *fold) insert(key, row change.Row) {
	e := f.at(key)
	e.row, e.copies = row, 1
}

// update merges cell by cell, so that a large value survives a later update that does not repeat it.
func (f *fold) update(key, row change.Row) {
	e := f.at(key)
	if e.row != nil {
		row = row.Over(e.row)
	}
	e.row = row
}

// delete has nothing to remove if the run itself inserted the row, unless the table may have had one all along.
func (f *fold) delete(key change.Row, mayPreexist bool) {
	e := f.at(key)
	if e.copies == 0 || mayPreexist {
		e.removals = 1
	}
	e.row, e.copies = nil, 0
}

// insertCopy adds one copy of a keyless row. It does not cancel an earlier delete, which may find nothing.
func (f *fold) insertCopy(row change.Row) {
	e := f.at(row)
	e.row = row
	e.copies++
}

func (f *fold) deleteCopy(row change.Row) {
	e := f.at(row)
	if e.copies == 0 {
		e.removals++
	} else if e.copies--; e.copies == 0 {
		e.row = nil
	}
}

// add notes a row of a table that only ever gets inserts, which needs no lookup.
func (f *fold) add(row change.Row) {
	f.entries = append(f.entries, entry{row: row, copies: 1})
}

// sets is a fold's effect, to be applied in this order.
type sets struct {
	deletes []change.Row
	updates []*entry
	inserts []change.Row
}

// take empties the fold. Unless order has to be kept, updates and deletes come by key, which visits each index page once.
func (f *fold) take(ordered bool) sets {
	var s sets
	var removed []*entry
	for i := range f.entries {
		e := &f.entries[i]
		for range e.removals {
			removed = append(removed, e)
		}
		if e.copies == 0 && e.row != nil {
			s.updates = append(s.updates, e)
		}
		for range e.copies {
			s.inserts = append(s.inserts, e.row)
		}
	}
	if !ordered {
		slices.SortFunc(s.updates, byKey)
		slices.SortFunc(removed, byKey)
	}
	for _, e := range removed {
		s.deletes = append(s.deletes, change.Row(e.key))
	}
	*f = fold{}
	return s
}

// byKey orders whole numbers rightly, since each cell starts with its length.
func byKey(a, b *entry) int {
	return strings.Compare(a.key, b.key)
}
