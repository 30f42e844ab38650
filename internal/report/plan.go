package report

import "slices"

// Outcome is the result of one preflight check.
type Outcome string

// A failure stops apply; a warning does not.
const (
	Pass Outcome = "pass"
	Warn Outcome = "warn"
	Fail Outcome = "fail"
)

// Check is one preflight finding. Fix is SQL or a setting, ready to copy.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message"`
	Fix     string  `json:"fix,omitempty"`
}

// Plan is what a job would do if it were saved now.
type Plan struct {
	Checks []Check        `json:"checks"`
	Rules  []RuleMatch    `json:"rules,omitempty"`
	Tables []PlannedTable `json:"tables,omitempty"`
	// SourceDDL and TargetDDL are the statements that Tailrace would run on each side.
	SourceDDL []string `json:"source_ddl,omitempty"`
	TargetDDL []string `json:"target_ddl,omitempty"`
	// SourceID and TargetID identify the databases, whatever address reaches them.
	SourceID string `json:"-"`
	TargetID string `json:"-"`
	// SourceKnown and TargetKnown are set if the job's checkpoint is about that source, or in that target.
	SourceKnown bool `json:"-"`
	TargetKnown bool `json:"-"`
}

// Failed reports whether any check stops the job from being saved.
func (p Plan) Failed() bool {
	return slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Outcome == Fail })
}

// RuleMatch shows how one table or column rule was read, and what it matched.
type RuleMatch struct {
	List    string   `json:"list"`
	Rule    string   `json:"rule"`
	Reading string   `json:"reading"`
	Matches []string `json:"matches"`
}

// PlannedTable is one table that the job would replicate.
type PlannedTable struct {
	Name          string   `json:"name"`
	TargetSchema  string   `json:"target_schema"`
	TargetTable   string   `json:"target_table"`
	Key           []string `json:"key,omitempty"`
	Sent          []string `json:"sent"`
	Withheld      []string `json:"withheld,omitempty"`
	InsertOnly    bool     `json:"insert_only,omitempty"`
	Copy          bool     `json:"copy"`
	RowsEstimated int64    `json:"rows_estimated"`
}
