package pipeline

import (
	"cmp"

	"tailrace/workers/change"
)

// TakeCopies returns the tables whose copies have begun since the last call, by why they were needed. A first copy
// has no reason. A copy can be over between two looks at the tables, so this is the only sure way to learn of it.
func (h *History) TakeCopies() map[string][]change.Name {
	h.mu.Lock()
	defer h.mu.Unlock()
	copies := h.copies
	h.copies = nil
	return copies
}

// noteCopy leaves out further attempts at the same copy.
func (h *History) noteCopy(t *table) {
	var reason string
	if t.Streamed {
		reason = cmp.Or(t.reason, "it was out of step with the other tables")
	}
	if t.reason = ""; t.attempts > 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.copies == nil {
		h.copies = map[string][]change.Name{}
	}
	h.copies[reason] = append(h.copies[reason], t.Shape.Name)
}

func whyRestored(wasSetAside, newLog bool) string {
	switch {
	case newLog:
		return "the job has a new replication slot"
	case wasSetAside:
		return "it had been set aside"
	default:
		return "its last copy was interrupted"
	}
}
