package workers

import (
	"math"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
)

const (
	// The first reading comes early, so that a new job soon has something to show.
	firstReading    = 2 * time.Second
	readingInterval = 5 * time.Second
)

// meter turns the counts in a job's statuses into rates.
type meter struct {
	tables map[string]tableMeter
	// open is the reading that began at began and is due at due. rate is that of the one before.
	open       store.Reading
	began, due time.Time
	rate       float64
}

type tableMeter struct {
	copied, changes int64
	// A copy's pace is measured from when its rows were first seen to move, which leaves out its wait for its turn.
	pacedFrom time.Time
	pacedRows int64
}

// start takes over the counts of the job's last worker, which are not new rows.
func (m *meter) start(last report.Status, now time.Time) {
	*m = meter{began: now, due: now.Add(firstReading)}
	m.countRows(last)
}

// measure adds the rate, and the time that each copy has left, to the status.
func (m *meter) measure(status *report.Status) {
	m.open.Rows += m.countRows(*status)
	m.open.LagSeconds = max(m.open.LagSeconds, status.LagSeconds)
	if status.Slot != nil {
		m.open.WALBytes = max(m.open.WALBytes, status.Slot.RetainedWALBytes)
	}
	status.RowsPerSecond = m.rate
	for i := range status.Tables {
		table := &status.Tables[i]
		table.SecondsLeft = m.tables[table.Name].secondsLeft(*table, status.UpdatedAt)
	}
}

func (m *meter) countRows(status report.Status) (rows int64) {
	// Tables come and go, so forget them all once the map is mostly of those that have gone.
	known := m.tables
	if known == nil || len(status.Tables) > 0 && len(known) > 2*len(status.Tables) {
		m.tables = make(map[string]tableMeter, len(status.Tables))
	}
	for _, table := range status.Tables {
		t := known[table.Name]
		rows += t.advance(table, status.UpdatedAt)
		m.tables[table.Name] = t
	}
	return rows
}

func (t *tableMeter) advance(table report.TableStatus, now time.Time) (rows int64) {
	if table.RowsCopied < t.copied {
		t.copied, t.pacedFrom = 0, time.Time{} // a new copy has begun
	}
	switch {
	case table.State != report.Copying:
		t.pacedFrom = time.Time{}
	case t.pacedFrom.IsZero() && table.RowsCopied > t.copied:
		t.pacedFrom, t.pacedRows = now, table.RowsCopied
	}
	changes := table.Inserts + table.Updates + table.Deletes
	rows = table.RowsCopied - t.copied + max(0, changes-t.changes)
	t.copied, t.changes = table.RowsCopied, changes
	return rows
}

func (t tableMeter) secondsLeft(table report.TableStatus, now time.Time) float64 {
	done, left := table.RowsCopied-t.pacedRows, table.RowsEstimated-table.RowsCopied
	if t.pacedFrom.IsZero() || done <= 0 || left <= 0 {
		return 0
	}
	return math.Ceil(now.Sub(t.pacedFrom).Seconds() * float64(left) / float64(done))
}

// take closes the open reading, if it is due.
func (m *meter) take(now time.Time) (reading store.Reading, due bool) {
	if now.Before(m.due) {
		return reading, false
	}
	reading, m.open = m.open, store.Reading{}
	reading.Seconds = now.Sub(m.began).Seconds()
	m.began, m.due, m.rate = now, now.Add(readingInterval), float64(reading.Rows)/reading.Seconds
	return reading, true
}
