package change

import (
	"context"
	"encoding/json"
)

// Source is a log of changes to tables that can also be read whole.
type Source interface {
	// Open proves that the log goes on from the checkpoint, or starts a new one.
	Open(ctx context.Context, from Checkpoint) (Opening, error)
	// Stream feeds changes in commit order until it fails or ctx ends.
	Stream(ctx context.Context, feed Feed) error
	// Acknowledge lets the source forget everything before an offset. It does not block.
	Acknowledge(Offset)
	// Catalog looks for changes to the tables. It returns the same pointer while there are none.
	Catalog(ctx context.Context) (*Catalog, error)
	// LatestCatalog is no older than any by which a record was named or left out. It does not block.
	LatestCatalog() *Catalog
	// Mark returns an offset beyond everything committed so far, which the stream will reach.
	Mark(ctx context.Context) (Offset, error)
	// Snapshot freezes the tables at an offset that the stream has not passed when the call begins.
	Snapshot(ctx context.Context) (Snapshot, error)
	Close()
}

// Opening is where a source begins.
type Opening struct {
	Catalog *Catalog
	// Snapshot is set when the log is a new one, which begins at its offset and continues no checkpoint.
	Snapshot Snapshot
}

// Feed takes what a source reads.
type Feed interface {
	// Add blocks while the target is behind. The record's rows must not be changed afterwards.
	Add(ctx context.Context, r Record) error
	// Reach says that every record before the offset has been added, and that no transaction is open.
	Reach(Offset)
}

// Catalog lists the tables that a job's rules choose.
type Catalog struct {
	// Serial rises with each new catalog.
	Serial int64
	Tables []Table
	// State goes into the checkpoint as its Source.
	State json.RawMessage
}

// Snapshot is a source's tables at one offset. It is safe for concurrent use.
type Snapshot interface {
	Offset() Offset
	// Split divides a table into at most the given number of parts, which can be read side by side.
	Split(ctx context.Context, shape *Shape, most int) ([]Part, error)
	Summer
	Close()
}

// Part passes some of a table's rows to use.
type Part func(ctx context.Context, format Format, use func(Rows) error) error

// Rows yields a row at a time, each valid until the next call, and then io.EOF.
type Rows func() (Row, error)
