package workers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"tailrace/internal/report"
	"tailrace/store"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const (
	// absenceWorthNoting is longer than a restart or a takeover takes.
	absenceWorthNoting = 15 * time.Second
	// tablesNamed bounds how many tables one event names, and how many get an event each at one time.
	tablesNamed = 10
)

// journal gathers a job's events until the store has them.
type journal struct {
	mu      sync.Mutex
	unsaved []report.Event

	// What has been logged already. The reporter's lock guards it.
	state    report.Event
	setAside map[string]bool
}

// saveHistory never fails a status: unsaved events are tried again with the next, and a lost reading is a gap.
func (r *runner) saveHistory(ctx context.Context, status report.Status) {
	r.journal.copiesBegan(r.history.TakeCopies())
	r.journal.follow(status)
	if events := r.journal.take(); len(events) > 0 && r.worker.LogEvents(ctx, r.job, events) != nil {
		r.journal.putBack(events)
	}
	if reading, due := r.reporter.meter.take(status.UpdatedAt); due {
		_ = r.worker.SaveReading(ctx, r.job, reading)
	}
}

func (j *journal) add(level report.Level, message, detail string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.unsaved = append(j.unsaved, report.Event{Level: level, Message: message, Detail: detail})
}

func (j *journal) take() (events []report.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	events, j.unsaved = j.unsaved, nil
	return events
}

func (j *journal) putBack(events []report.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	events = append(events, j.unsaved...)
	j.unsaved = events[max(0, len(events)-store.EventsKept):]
}

// start goes on from the job's last worker, so that a restart repeats nothing.
func (j *journal) start(last report.Status) {
	j.follow(last)
	j.take()
	if absence := time.Since(last.UpdatedAt); !last.UpdatedAt.IsZero() && absence > absenceWorthNoting {
		j.add(report.Warning, fmt.Sprintf("A worker took the job up, after %s without one", absence.Round(time.Second)), "")
	}
}

func (j *journal) slotDropped(notice string) {
	level := report.Warning
	if notice != "" {
		level = report.Failure
	}
	j.add(level, "The replication slot was dropped", cmp.Or(notice, "Every table is copied again once the job runs."))
}

func (j *journal) verified(result report.Verification) {
	differing, uncompared := result.Tally()
	detail := fmt.Sprintf("Of %s: %d different, %d not compared.", english.Plural(len(result.Tables), "table", ""), differing, uncompared)
	if result.Equal {
		j.add(report.Success, "Verified: source and target agree", "")
	} else {
		j.add(report.Warning, "Verified: not every table agrees", detail)
	}
}

func (j *journal) copiesBegan(byReason map[string][]change.Name) {
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		tables := byReason[reason]
		counted := english.Plural(len(tables), "table", "")
		if reason == "" {
			j.add(report.Info, "Began the first copy of "+counted, listTables(tables))
		} else {
			j.add(report.Info, fmt.Sprintf("Began to copy %s again: %s", counted, reason), listTables(tables))
		}
	}
}

func listTables(tables []change.Name) string {
	var names []string
	for _, name := range tables[:min(len(tables), tablesNamed)] {
		names = append(names, pgsql.Show(name))
	}
	if more := len(tables) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
