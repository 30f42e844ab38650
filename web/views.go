package web

import (
	"net/url"

	"tailrace/internal/report"
)

// Frame is what every signed-in page shows around its content.
type Frame struct {
	Email, Organization string
	// ServerURL is the address at which the browser reached Tailrace.
	ServerURL string
	CanEdit   bool
	Standing
	// Problem says why the last action failed.
	Problem *report.Problem
}

// Job is a job as the dashboard shows it.
type Job struct {
	report.Status
	// Source and Target name its connections.
	Source, Target   string
	Paused, Deleting bool
}

// JobDetail is the content of a job's page.
type JobDetail struct {
	Job
	// Shown are the tables that match Filter, less Hidden more that did not fit.
	Shown  []report.TableStatus
	Hidden int
	Filter string
}

// TokenList is the content of the API tokens page.
type TokenList struct {
	Tokens []report.Token
	// Roles are those that a new token may have.
	Roles []string
	// Created has just been made, and still has its secret.
	Created *report.Token
}

// Credentials is the state of the sign-in and set-up forms.
type Credentials struct {
	Email string
	// Next is the page to go to afterwards.
	Next string
	// OIDC names the provider, if there is one.
	OIDC    string
	Problem *report.Problem
}

// JobPath is the address of a job's page.
func JobPath(name string) string {
	return "/jobs/" + url.PathEscape(name)
}

func (d JobDetail) livePath() string {
	return JobPath(d.Name) + "?" + url.Values{"table": {d.Filter}}.Encode()
}

func (j Job) rowsCopied() (rows int64) {
	for _, table := range j.Tables {
		rows += table.RowsCopied
	}
	return rows
}

func (j Job) changes() (changes int64) {
	for _, table := range j.Tables {
		changes += table.Inserts + table.Updates + table.Deletes
	}
	return changes
}

func (j Job) tablesIn(state report.State) (tables int) {
	for _, table := range j.Tables {
		if table.State == state {
			tables++
		}
	}
	return tables
}

func (j Job) inTrouble() bool {
	return j.State == report.NeedsAttention || j.State == report.Retrying
}
