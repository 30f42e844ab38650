// Package report defines what Tailrace tells people about a job. Workers, the store, the API and the CLI share it.
package report

import "time"

// State is what a job or one of its tables is doing.
type State string

// Job states. A table is Copying, Streaming or NeedsAttention.
const (
	Starting       State = "starting"
	Copying        State = "copying"
	Streaming      State = "streaming"
	Retrying       State = "retrying"
	Paused         State = "paused"
	NeedsAttention State = "needs_attention"
)

// Status is a job's condition as its worker last saw it.
type Status struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	Error string `json:"error"`
	Fix   string `json:"fix,omitempty"`
	// Stalled is set, with the state Retrying, while the job waits for something that does not answer.
	Stalled bool `json:"stalled,omitempty"`
	// RowsPerSecond counts rows copied and changes written, over the last few seconds.
	RowsPerSecond float64 `json:"rows_per_second"`
	// Note explains a wait that is not an error.
	Note string `json:"note,omitempty"`
	// LagSeconds is the age of the oldest source commit that the target may still lack.
	LagSeconds float64 `json:"lag_seconds"`
	// LagBytes is the source's log beyond the target's checkpoint.
	LagBytes  int64         `json:"lag_bytes"`
	Slot      *Slot         `json:"slot,omitempty"`
	Tables    []TableStatus `json:"tables"`
	UpdatedAt time.Time     `json:"updated_at"`
}

// Slot describes the replication slot and the WAL that the source keeps for it.
type Slot struct {
	Name             string `json:"name"`
	Active           bool   `json:"active"`
	RetainedWALBytes int64  `json:"retained_wal_bytes"`
	MaxRetainedBytes int64  `json:"max_retained_bytes,omitempty"`
	SpilledBytes     int64  `json:"spilled_bytes"`
	// HeldBy says in a sentence what keeps the WAL from being freed.
	HeldBy string `json:"held_by,omitempty"`
}

// TableStatus is one source table's condition.
type TableStatus struct {
	Name   string `json:"name"`
	Target string `json:"target"`
	State  State  `json:"state"`
	Error  string `json:"error"`
	Fix    string `json:"fix,omitempty"`
	// InsertOnly tables get no updates or deletes, so they can diverge.
	InsertOnly    bool    `json:"insert_only,omitempty"`
	RowsCopied    int64   `json:"rows_copied"`
	RowsEstimated int64   `json:"rows_estimated"`
	Inserts       int64   `json:"inserts"`
	Updates       int64   `json:"updates"`
	Deletes       int64   `json:"deletes"`
	LagSeconds    float64 `json:"lag_seconds"`
	// SecondsLeft estimates the rest of a copy, once its pace is known.
	SecondsLeft float64 `json:"seconds_left,omitempty"`
}
