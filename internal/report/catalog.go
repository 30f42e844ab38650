package report

// Catalog is what a source holds, and what a job's rules make of it.
type Catalog struct {
	// Checks are those of the server, which do not depend on the tables.
	Checks []Check `json:"checks"`
	// CanPublish is set if the role may create the publications that Tailrace keeps for a job.
	CanPublish   bool           `json:"can_publish"`
	Publications []Publication  `json:"publications,omitempty"`
	Heartbeats   []string       `json:"heartbeat_tables,omitempty" doc:"Tables that could take the heartbeat"`
	Tables       []CatalogTable `json:"tables,omitempty"`
	Rules        []RuleReading  `json:"rules,omitempty"`
}

// Publication is one of the source's publications.
type Publication struct {
	Name      string `json:"name"`
	AllTables bool   `json:"all_tables"`
	Tables    int    `json:"tables"`
}

// CatalogTable is one table that rules can choose. Its partitions count as part of it.
type CatalogTable struct {
	Schema        string          `json:"schema"`
	Table         string          `json:"table"`
	RowsEstimated int64           `json:"rows_estimated"`
	Bytes         int64           `json:"bytes"`
	Columns       []CatalogColumn `json:"columns"`
	Flags         []Flag          `json:"flags,omitempty"`
	// Keyless is set for a table with no usable replica identity, and KeylessChoice says what becomes of it.
	Keyless       bool   `json:"keyless,omitempty"`
	KeylessChoice string `json:"keyless_choice,omitempty"`
	Verdict
	// Skipped is set if its keyless choice leaves a chosen table out after all.
	Skipped bool `json:"skipped,omitempty"`
}

// Replicated reports whether the job would take the table.
func (t CatalogTable) Replicated() bool { return t.Chosen && !t.Skipped }

// CatalogColumn is one column of a CatalogTable.
type CatalogColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Key  bool   `json:"key,omitempty"`
	Verdict
}

// Verdict says whether a table or column is chosen, and by which rules.
type Verdict struct {
	Chosen     bool   `json:"chosen"`
	IncludedBy string `json:"included_by,omitempty"`
	ExcludedBy string `json:"excluded_by,omitempty"`
	// Fixed is set where ticking or unticking a box could not change the verdict.
	Fixed bool `json:"-"`
}

// Flag is something to know about a table. One that Blocks stops a job that takes the table.
type Flag struct {
	Label   string `json:"label"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	Blocks  bool   `json:"blocks,omitempty"`
}

// RuleReading is how one rule was read and how many names it matched, or why it is refused.
type RuleReading struct {
	List    string `json:"list"`
	Rule    string `json:"rule"`
	Reading string `json:"reading,omitempty"`
	Matches int    `json:"matches"`
	Future  bool   `json:"future,omitempty"`
	Problem string `json:"problem,omitempty"`
}
