package change

// Op is what a record does to its stream.
type Op uint8

// Gap stands for changes that the source could not express, so the table has to be copied again.
const (
	Insert Op = iota
	Update
	Delete
	Truncate
	Gap
)

// Offset is a place in a source's log. Having reached it means having every commit that lies before it.
type Offset uint64

// Position orders records: by their transaction's commit, then within the transaction.
type Position struct {
	Commit  Offset
	Ordinal uint64
}

// Record is one change to one table.
type Record struct {
	Op    Op
	Shape *Shape
	// Before is nil for an update that kept its key. Cells that the source did not log are NotSent.
	Before   Row
	After    Row
	Position Position
	// Time is when the source committed, in microseconds since 1970.
	Time int64
}

const recordOverhead = 88

// Size is the memory that the record holds.
func (r *Record) Size() int {
	return recordOverhead + len(r.Before) + len(r.After)
}
