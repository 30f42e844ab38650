package cdc

import (
	"encoding/binary"

	"tailrace/workers/change"
)

// slabSize is how much memory is taken at a time for rows, which would otherwise be an allocation each.
const slabSize = 64 << 10

// tupleReader copies the chosen cells out of the receive buffer. An excluded value goes no further than this.
type tupleReader struct {
	before, after []change.Cell
	slab          []byte
}

// read returns false if the change does not say which row it concerns, or all that a new row holds.
func (t *tupleReader) read(op change.Op, data []byte, b *binding) (before, after change.Row, whole bool) {
	keyless := len(b.shape.Key) == 0
	hasBefore := data[0] != 'N'
	if hasBefore {
		keyOnly := data[0] == 'K' && !keyless
		t.before, data = readCells(t.before, data[1:])
		if keyOnly {
			forgetNulls(t.before)
		}
		before = t.project(t.before, b.places)
	}
	if op != change.Delete {
		t.after, _ = readCells(t.after, data[1:])
		if hasBefore {
			fillUnsent(t.after, t.before)
		}
		after = t.project(t.after, b.places)
	}
	switch {
	case op == change.Insert:
		whole = after.Complete()
	case keyless:
		whole = hasBefore && before.Complete() && after.Complete()
	default:
		whole = (!hasBefore || hasKey(t.before, b)) && (op == change.Delete || hasKey(t.after, b))
	}
	return before, after, whole
}

func readCells(reuse []change.Cell, data []byte) ([]change.Cell, []byte) {
	cells, count := reuse[:0], binary.BigEndian.Uint16(data)
	data = data[2:]
	for range count {
		kind := data[0]
		data = data[1:]
		switch kind {
		case 'n':
			cells = append(cells, change.Cell{Presence: change.Null})
		case 'u':
			cells = append(cells, change.Cell{Presence: change.NotSent})
		default:
			end := 4 + int(binary.BigEndian.Uint32(data))
			cells, data = append(cells, change.Cell{Data: data[4:end]}), data[end:]
		}
	}
	return cells, data
}

// forgetNulls corrects an old row that has only its key: the other columns look NULL, but are unknown.
func forgetNulls(cells []change.Cell) {
	for i := range cells {
		if cells[i].Presence == change.Null {
			cells[i].Presence = change.NotSent
		}
	}
}

// fillUnsent takes large values that an update left alone from the old row, where that has them.
func fillUnsent(after, before []change.Cell) {
	for i := range after {
		if after[i].Presence == change.NotSent && before[i].Presence == change.Value {
			after[i] = before[i]
		}
	}
}

func hasKey(cells []change.Cell, b *binding) bool {
	for _, column := range b.shape.Key {
		if cells[b.places[column]].Presence != change.Value {
			return false
		}
	}
	return true
}

func (t *tupleReader) project(cells []change.Cell, places []int) change.Row {
	size := 0
	for _, place := range places {
		size += change.CellOverhead + len(cells[place].Data)
	}
	row := t.allocate(size)
	for _, place := range places {
		row = row.Append(cells[place])
	}
	return row
}

func (t *tupleReader) allocate(size int) change.Row {
	if size > slabSize/8 {
		return make(change.Row, 0, size)
	}
	if size > len(t.slab) {
		t.slab = make([]byte, slabSize)
	}
	row := t.slab[:0:size]
	t.slab = t.slab[size:]
	return row
}
