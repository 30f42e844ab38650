package store

import (
	"context"

	"tailrace/internal/report"
)

// InstanceLog names the audit log of what belongs to no organization. Any other is named by an organization's id.
const InstanceLog = "instance"

// AuditEventsKept bounds each audit log.
const AuditEventsKept = 50_000

// RecordAuditEvent adds to a log, and drops its oldest event if it is full.
func (s *Store) RecordAuditEvent(ctx context.Context, log string, event report.AuditEvent) error {
	_, err := s.pool.Exec(ctx, `
		WITH added AS (INSERT INTO audit_events (log, actor, token, action, subject) VALUES ($1, $2, $3, $4, $5))
		DELETE FROM audit_events
		WHERE log = $1 AND id <= (SELECT id FROM audit_events WHERE log = $1 ORDER BY id DESC OFFSET $6 LIMIT 1)`,
		log, event.Actor, event.Token, event.Action, event.Subject, AuditEventsKept-1)
	return wrap("record an audit event", err)
}

// AuditEvents lists the newest events that have an id below before, and that hold the text in any case.
func (s *Store) AuditEvents(ctx context.Context, log, text string, before int64, limit int) ([]report.AuditEvent, error) {
	events, err := all[report.AuditEvent](ctx, s.pool, `
		SELECT id, at, actor, token, action, subject FROM audit_events
		WHERE log = $1 AND id < $3 AND strpos(lower(actor || ' ' || token || ' ' || action || ' ' || subject), lower($2)) > 0
		ORDER BY id DESC LIMIT $4`, log, text, before, limit)
	return events, wrap("list audit events", err)
}
