// Package change is the vocabulary that sources, targets and the pipeline share.
package change

import "encoding/binary"

// Presence tells a value from NULL, and both from a cell that the source left out.
type Presence uint8

// A cell is NotSent when the source did not repeat a value that stayed the same.
const (
	Value Presence = iota
	Null
	NotSent
)

// Cell is one column of a row. Data stays the bytes that the source gave.
type Cell struct {
	Data     []byte
	Presence Presence
}

// Row is a run of cells in one allocation, so that a batch costs the collector nothing to scan. Each cell is a
// big-endian 32-bit length and that many bytes; the lengths -1 and -2 stand for Null and NotSent.
type Row []byte

// CellOverhead is what a cell adds to a row beyond its data.
const CellOverhead = 4

// Append adds a cell to the end of the row.
func (r Row) Append(c Cell) Row {
	if c.Presence != Value {
		return binary.BigEndian.AppendUint32(r, -uint32(c.Presence))
	}
	return append(binary.BigEndian.AppendUint32(r, uint32(len(c.Data))), c.Data...)
}

// Next splits a non-empty row into its first cell and the rest.
func (r Row) Next() (Cell, Row) {
	size := int(int32(binary.BigEndian.Uint32(r)))
	r = r[CellOverhead:]
	if size < 0 {
		return Cell{Presence: Presence(-size)}, r
	}
	return Cell{Data: r[:size:size]}, r[size:]
}

// Cells unpacks the row, reusing the given slice.
func (r Row) Cells(reuse []Cell) []Cell {
	cells := reuse[:0]
	for len(r) > 0 {
		var c Cell
		c, r = r.Next()
		cells = append(cells, c)
	}
	return cells
}

// Complete reports whether every cell was sent.
func (r Row) Complete() bool {
	for len(r) > 0 {
		var c Cell
		if c, r = r.Next(); c.Presence == NotSent {
			return false
		}
	}
	return true
}

// Over fills the row's unsent cells from an earlier version of the same row.
func (r Row) Over(earlier Row) Row {
	if r.Complete() {
		return r
	}
	merged := make(Row, 0, len(r)+len(earlier))
	for len(r) > 0 {
		var c, old Cell
		c, r = r.Next()
		old, earlier = earlier.Next()
		if c.Presence == NotSent {
			c = old
		}
		merged = merged.Append(c)
	}
	return merged
}

// Format is how the values in a row are spelled.
type Format uint8

// Text always works. Binary is PostgreSQL's own, for copies where both ends have the same types.
const (
	Text Format = iota
	Binary
)
