// Package spec defines the Connection and Job documents, and the checks on them that need no server.
package spec

// Document kinds.
const (
	KindConnection = "Connection"
	KindJob        = "Job"
)

// Connection names a database and the credentials for it.
type Connection struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	URL      string `json:"url"`
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
	TLS      *TLS   `json:"tls,omitempty"`
	SSH      *SSH   `json:"ssh,omitempty"`
}

// TLS holds PEM text, never file names: a connection may not read the server's files.
type TLS struct {
	CA   string `json:"ca,omitempty"`
	Cert string `json:"cert,omitempty"`
	Key  string `json:"key,omitempty"`
}

// Job keeps a source flowing into a target.
type Job struct {
	Kind      string     `json:"kind"`
	Name      string     `json:"name"`
	Source    Source     `json:"source"`
	Target    Target     `json:"target"`
	Evolution *Evolution `json:"evolution,omitempty"`
	OnError   string     `json:"on_error,omitempty"`
}

// Source says what a job reads.
type Source struct {
	Type           string  `json:"type"`
	Connection     string  `json:"connection"`
	Publication    string  `json:"publication,omitempty"`
	HeartbeatTable string  `json:"heartbeat_table,omitempty"`
	IncludeTables  Rules   `json:"include_tables,omitempty"`
	ExcludeTables  Rules   `json:"exclude_tables,omitempty"`
	IncludeColumns Rules   `json:"include_columns,omitempty"`
	ExcludeColumns Rules   `json:"exclude_columns,omitempty"`
	Keyless        Keyless `json:"keyless,omitzero"`
	Snapshot       string  `json:"snapshot,omitempty"`
	MaxRetainedWAL string  `json:"max_retained_wal,omitempty"`
}

// Target says where a job writes.
type Target struct {
	Type       string            `json:"type"`
	Connection string            `json:"connection"`
	Schemas    map[string]string `json:"schemas,omitempty"`
	Mode       string            `json:"mode,omitempty"`
	// Overwrite allows the job to replace and delete rows that a table held before the job first wrote to it.
	Overwrite bool `json:"overwrite,omitempty"`
}

// Evolution says what happens when the source's schema changes.
type Evolution struct {
	NewSchemas     string `json:"new_schemas,omitempty"`
	NewTables      string `json:"new_tables,omitempty"`
	NewColumns     string `json:"new_columns,omitempty"`
	DroppedColumns string `json:"dropped_columns,omitempty"`
}

// Values of Source.Snapshot.
const (
	SnapshotInitial = "initial"
	SnapshotNever   = "never"
)

// KeylessChoice says how to replicate a table that has no usable replica identity.
type KeylessChoice string

// The choices for a keyless table. The zero value means that nobody has chosen.
const (
	InsertOnly   KeylessChoice = "insert_only"
	FullIdentity KeylessChoice = "full_identity"
	Skip         KeylessChoice = "skip"
)
