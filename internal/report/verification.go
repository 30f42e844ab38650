package report

import "time"

// Verification is the result of comparing a job's source and target.
type Verification struct {
	Equal bool `json:"equal"`
	// Note is set when the two sides could not be compared at one position, as for a paused job.
	Note   string              `json:"note,omitempty"`
	Tables []TableVerification `json:"tables"`
}

// TableVerification compares one table.
type TableVerification struct {
	Name       string `json:"name"`
	Equal      bool   `json:"equal"`
	SourceRows int64  `json:"source_rows"`
	TargetRows int64  `json:"target_rows"`
	// Error says why the table could not be compared.
	Error       string       `json:"error,omitempty"`
	Note        string       `json:"note,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	// More is set when there are differences beyond those listed.
	More bool `json:"more,omitempty"`
}

// Difference is one key on which the two sides disagree. A keyless table's rows are named by their checksums.
type Difference struct {
	Key  string `json:"key"`
	Kind string `json:"kind" enum:"missing,extra,different"`
}

// VerificationRun is a job's latest verification in the background.
type VerificationRun struct {
	State     RunState  `json:"state" enum:"none,running,done,failed"`
	StartedAt time.Time `json:"started_at,omitzero"`
	// Error and Fix are set if it failed, and Result if it is done.
	Error  string        `json:"error,omitempty"`
	Fix    string        `json:"fix,omitempty"`
	Result *Verification `json:"result,omitempty"`
}

// RunState is how far a VerificationRun has come.
type RunState string

// The states of a VerificationRun.
const (
	NoRun     RunState = "none"
	RunActive RunState = "running"
	RunDone   RunState = "done"
	RunFailed RunState = "failed"
)

// Tally counts the tables that differ, and those that could not be compared.
func (v Verification) Tally() (differing, uncompared int) {
	for _, table := range v.Tables {
		if table.Error != "" {
			uncompared++
		} else if !table.Equal {
			differing++
		}
	}
	return differing, uncompared
}
