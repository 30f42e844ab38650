package change

import "encoding/json"

// CheckpointVersion is the format in which targets store checkpoints.
const CheckpointVersion = 1

// Checkpoint says how far a target has got. It commits together with the data that it describes.
type Checkpoint struct {
	// Source is the source's identity and whatever else it has to remember. It is nil before the first commit.
	Source json.RawMessage
	Offset Offset
	// Tables has every table when a target opens. A commit needs only those that changed, and Source only if it did.
	Tables []*TableState
}

// Table is a source table as its catalog has it now.
type Table struct {
	Shape *Shape `json:"shape"`
	// Revision changes when rows may have changed without a record, as in a rewrite.
	Revision int `json:"revision"`
	// Origin is what the source has to remember about the table.
	Origin json.RawMessage `json:"origin,omitempty"`
	// Blocked is why the source cannot send the table's changes at present, and Unreadable why it cannot copy it.
	Blocked       error `json:"-"`
	Unreadable    error `json:"-"`
	EstimatedRows int64 `json:"-"`
}

// Continues reports whether rows that were right for the table are still right for it as it is now.
func (t Table) Continues(now Table) bool {
	return t.Shape.Layout == now.Shape.Layout && t.Revision == now.Revision && now.Blocked == nil
}

// Phase is where a table stands in a job.
type Phase string

// A Copying table is not kept current. A Failed one waits for a person. A Retired one has left the job.
const (
	Copying   Phase = "copying"
	Streaming Phase = "streaming"
	Failed    Phase = "failed"
	Retired   Phase = "retired"
)

// TableState is one table's part of a checkpoint.
type TableState struct {
	Table
	Phase Phase `json:"phase"`
	// From is where the table's copy was taken: it already holds every commit before that.
	From Offset `json:"from,omitempty"`
	// Streamed is set once readers could rely on the table, after which a copy may no longer empty it.
	Streamed bool `json:"streamed,omitempty"`
	// Partial tables were never copied, so a change may name a row that the target lacks.
	Partial bool   `json:"partial,omitempty"`
	Fault   *Fault `json:"fault,omitempty"`
	// FailedIn is the generation of the job that met the fault. A later one tries again.
	FailedIn int64 `json:"failed_in,omitempty"`
}
