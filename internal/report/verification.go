package report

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
