package pipeline

import (
	"sync"
	"sync/atomic"

	"tailrace/workers/change"
)

// History is what a job's runs hand on to each other. Its zero value is ready for use.
type History struct {
	mu     sync.Mutex
	counts map[change.Name]*Counts
	// failures has the newest commit that was being written when each table last failed.
	failures map[change.Name]change.Offset
	// copies are those begun since TakeCopies, by their reason.
	copies map[string][]change.Name
}

// Counts are the rows that a table has been given.
type Counts struct {
	Copied, Inserts, Updates, Deletes atomic.Int64
}

// tally counts records by their operation.
type tally [change.Gap + 1]int64

// Counts returns a table's counts.
func (h *History) Counts(name change.Name) *Counts {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.counts == nil {
		h.counts = map[change.Name]*Counts{}
	}
	if h.counts[name] == nil {
		h.counts[name] = &Counts{}
	}
	return h.counts[name]
}

func (c *Counts) add(written tally) {
	c.Inserts.Add(written[change.Insert])
	c.Updates.Add(written[change.Update])
	c.Deletes.Add(written[change.Delete])
}

// counting counts rows as they pass.
func (c *Counts) counting(rows change.Rows) change.Rows {
	return func() (change.Row, error) {
		row, err := rows()
		if err == nil {
			c.Copied.Add(1)
		}
		return row, err
	}
}

// failedBefore notes a failure, and reports whether the checkpoint has yet to pass the table's last one.
func (h *History) failedBefore(name change.Name, stored, newest change.Offset) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failures == nil {
		h.failures = map[change.Name]change.Offset{}
	}
	last, failed := h.failures[name]
	h.failures[name] = newest
	return failed && stored <= last
}

func (h *History) forgive(name change.Name) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.failures, name)
}
