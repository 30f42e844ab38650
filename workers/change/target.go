package change

import "context"

// Target stores changes together with a checkpoint. One goroutine uses it.
type Target interface {
	// Open shuts out earlier runs of the job, and returns the checkpoint that they left.
	Open(ctx context.Context) (Checkpoint, error)
	// Attach readies tables for Write, between commits. The map holds the tables that are not fit for it.
	Attach(ctx context.Context, tables []*TableState) (map[Name]error, error)
	// Write adds records to the open transaction, which it begins if need be.
	Write(ctx context.Context, records []Record) error
	Commit(ctx context.Context, checkpoint Checkpoint) error
	Abort(ctx context.Context) error
	// Loader copies tables beside the stream. Unlike the rest, it may be called from any goroutine.
	Loader() Loader
	// View freezes what is committed now.
	View(ctx context.Context) (View, error)
	Close()
}

// Loader puts whole tables into a target. It is safe for concurrent use.
type Loader interface {
	// Group gathers tables that depend on each other and so have to be copied together, parents first.
	Group(ctx context.Context, tables []Name) ([][]Name, error)
	// Begin creates or adjusts one group's tables.
	Begin(ctx context.Context, group []TableState) (Load, error)
	Close()
}

// Load is the copy of one group of tables.
type Load interface {
	// Accepts says how a table's rows should be spelled, and whether its parts may be written side by side.
	Accepts(table Name) (format Format, parallel bool)
	Write(ctx context.Context, table Name, rows Rows) error
	// Finish makes the tables equal to what was written, in one transaction.
	Finish(ctx context.Context) error
	// Close discards what a load left unfinished.
	Close()
}

// View is a target's tables at one moment.
type View interface {
	Summer
	Close()
}

// Summer checksums tables. A row falls into a range by the hash of its key, which no collation can affect.
type Summer interface {
	// Sums returns the ranges that have rows, out of the given number.
	Sums(ctx context.Context, shape *Shape, ranges int) (map[int]Sum, error)
	// KeySums returns a sum for each key in the chosen ranges.
	KeySums(ctx context.Context, shape *Shape, ranges int, chosen []int) (map[string]Sum, error)
}

// Sum is a checksum of some rows that does not depend on their order.
type Sum struct {
	Rows int64
	Hash string
}
