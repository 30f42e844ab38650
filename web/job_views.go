package web

import (
	"fmt"
	"hash/fnv"
	"maps"
	"net/url"
	"slices"

	"tailrace/internal/report"
)

// Place is a page and the choices that its address holds.
type Place struct {
	Path  string
	Query url.Values
}

// JobList is the content of the jobs page.
type JobList struct {
	report.JobList
	Place Place
}

// JobDetail is the content of a job's page.
type JobDetail struct {
	report.Status
	Place Place
	// Source and Target name its connections.
	Source, Target   string
	Paused, Deleting bool
	// Shown is one Page of the tables that match the search.
	Shown        []report.TableStatus
	Page         report.Page
	History      report.History
	Growth       *report.Growth
	Events       []report.Event
	Verification report.VerificationRun
}

// JobPath is the address of a job's page.
func JobPath(name string) string {
	return "/jobs/" + url.PathEscape(name)
}

func (p Place) String() string {
	return (&url.URL{Path: p.Path, RawQuery: p.Query.Encode()}).String()
}

// with changes one choice. An empty value is the default, and is left out.
func (p Place) with(name, value string) Place {
	query := url.Values{}
	maps.Copy(query, p.Query)
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	return Place{p.Path, query}
}

func (p Place) choices() []string { return slices.Sorted(maps.Keys(p.Query)) }

var filterLabels = map[report.Filter]string{
	report.AnyJob: "All", report.Trouble: "In trouble",
	report.Filter(report.Copying): "Copying", report.Filter(report.Streaming): "Streaming", report.Filter(report.Paused): "Paused",
}

func (l JobList) isBlank() bool {
	return l.Counts[report.AnyJob] == 0 && l.Place.Query.Get("search") == ""
}

func (d JobDetail) action(name string) string { return JobPath(d.Name) + "/" + name }

func (d JobDetail) isRunning() bool { return !d.Paused && !d.Deleting }

func (d JobDetail) rowsWritten() string {
	var copied, changes int64
	for _, table := range d.Tables {
		copied += table.RowsCopied
		changes += table.Inserts + table.Updates + table.Deletes
	}
	return count(copied) + " copied, " + count(changes) + " changed"
}

func (d JobDetail) tableStates() string {
	tables := map[report.State]int64{}
	for _, table := range d.Tables {
		tables[table.State]++
	}
	switch {
	case tables[report.NeedsAttention] > 0:
		return count(tables[report.NeedsAttention]) + " stopped"
	case tables[report.Copying] > 0:
		return count(tables[report.Copying]) + " still to copy"
	default:
		return count(tables[report.Streaming]) + " streaming"
	}
}

func (d JobDetail) walCap() string {
	switch {
	case d.Slot == nil:
		return "no slot seen"
	case d.Slot.MaxRetainedBytes == 0:
		return "with no cap"
	default:
		return "of at most " + size(d.Slot.MaxRetainedBytes)
	}
}

// rowID lets a live update move a row, and the focus in it, rather than give it another table's text.
func rowID(name string) string {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(name)) // a hash cannot fail
	return fmt.Sprintf("row-%x", sum.Sum64())
}

// copyProgress goes by the source's estimate of the table's rows, which the copy can overtake.
func copyProgress(table report.TableStatus) string {
	switch {
	case table.RowsCopied == 0:
		return "not started"
	case table.RowsEstimated == 0:
		return "size unknown"
	case table.RowsCopied >= table.RowsEstimated:
		return "finishing"
	case table.SecondsLeft == 0:
		return fmt.Sprintf("%d%%", 100*table.RowsCopied/table.RowsEstimated)
	default:
		return fmt.Sprintf("%d%%, about %s left", 100*table.RowsCopied/table.RowsEstimated, duration(table.SecondsLeft))
	}
}
