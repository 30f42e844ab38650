package report

import (
	"encoding/json"
	"slices"
	"time"
)

// Action is what apply did to a document, or would have done.
type Action string

// The actions of apply. Refused marks a document that failed a check.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Deleted   Action = "deleted"
	Refused   Action = "refused"
)

// ApplyRequest is the body of POST /api/v1/apply.
type ApplyRequest struct {
	Documents []json.RawMessage `json:"documents" doc:"Connection and Job documents"`
	DryRun    bool              `json:"dry_run,omitempty" doc:"Check everything and save nothing"`
	Prune     bool              `json:"prune,omitempty" doc:"Delete what an earlier apply created and this one lacks"`
}

// Applied is the outcome of apply. Nothing was saved unless OK is set and DryRun is not.
type Applied struct {
	OK      bool     `json:"ok"`
	DryRun  bool     `json:"dry_run,omitempty"`
	Results []Result `json:"results"`
}

// Result is the outcome for one document. A job that reached preflight has a Plan; anything else has Checks.
type Result struct {
	Kind   string  `json:"kind"`
	Name   string  `json:"name"`
	Action Action  `json:"action" enum:"created,updated,unchanged,deleted,refused"`
	Plan   *Plan   `json:"plan,omitempty"`
	Checks []Check `json:"checks,omitempty"`
}

// AllChecks returns the result's own checks and those of its plan.
func (r Result) AllChecks() []Check {
	if r.Plan == nil {
		return r.Checks
	}
	return slices.Concat(r.Checks, r.Plan.Checks)
}

// Failed reports whether any check stops the document from being saved.
func (r Result) Failed() bool {
	return Plan{Checks: r.AllChecks()}.Failed()
}

// ResyncRequest is the body of POST /api/v1/jobs/{name}/resync.
type ResyncRequest struct {
	Table string `json:"table,omitempty" doc:"SCHEMA.TABLE on the source; omit it for every table"`
}

// WaitRequest is the body of POST /api/v1/jobs/{name}/wait.
type WaitRequest struct {
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" minimum:"0" maximum:"86400" doc:"60 if omitted"`
}

// Removal is the answer to a DELETE.
type Removal struct {
	// CleanupSQL frees the source. It is set when a job was forgotten by force, before its worker had cleaned up.
	CleanupSQL string `json:"cleanup_sql,omitempty"`
}

// Token describes an API token. Secret is set only in the answer that creates it.
type Token struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Owner      string     `json:"owner"`
	Role       string     `json:"role"`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at,omitempty"`
	LastUsedAt *time.Time `json:"last_used_at,omitempty"`
	Secret     string     `json:"secret,omitempty"`
}

// TokenRequest is the body of POST /api/v1/tokens.
type TokenRequest struct {
	Name          string `json:"name"`
	Role          string `json:"role,omitempty" enum:"admin,editor,viewer" doc:"The caller's own role if omitted"`
	ExpiresInDays int    `json:"expires_in_days,omitempty" minimum:"0" maximum:"3650" doc:"Never if omitted"`
}

// Problem is the body of every API error, sent as application/problem+json.
type Problem struct { //nolint:errname // RFC 9457 gives it this name.
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }
