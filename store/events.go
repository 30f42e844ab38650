package store

import (
	"context"
	"fmt"
	"strings"

	"tailrace/internal/report"
)

const (
	// EventsKept is how many of its latest events a job keeps.
	EventsKept = 500
	// maxEventText is in characters.
	maxEventText = 1000
)

// appendEvents adds the events $3 to the job in "held", and drops the oldest. The deletion does not see the new ones.
var appendEvents = fmt.Sprintf(`
	added AS (
		INSERT INTO job_events (job_id, level, actor, message, detail)
		SELECT id, level, coalesce(actor, ''), message, coalesce(detail, '')
		FROM held, json_to_recordset($3) AS e (level text, actor text, message text, detail text)),
	trimmed AS (
		DELETE FROM job_events WHERE job_id = (SELECT id FROM held) AND id <= (
			SELECT id FROM job_events WHERE job_id = (SELECT id FROM held)
			ORDER BY id DESC OFFSET %d - json_array_length($3) LIMIT 1))`, EventsKept)

func storableEvents(events ...report.Event) []report.Event {
	clean := func(text string) string {
		return fmt.Sprintf("%.*s", maxEventText, strings.ReplaceAll(text, "\x00", "\uFFFD"))
	}
	var kept []report.Event
	for _, event := range events[max(0, len(events)-EventsKept):] {
		event.Message, event.Detail = clean(event.Message), clean(event.Detail)
		kept = append(kept, event)
	}
	return kept
}

// LogEvents adds to the job's log what its worker saw. The store's clock dates them.
func (w *Worker) LogEvents(ctx context.Context, job Job, events []report.Event) error {
	return w.fenced(ctx, "log events", job, appendEvents, storableEvents(events...))
}

// LogAction adds to the job's log what a person did. It is no error if the job has gone.
func (s *Store) LogAction(ctx context.Context, by Member, jobID, message string) error {
	return wrap("log an action", logAction(ctx, s.pool, by, jobID, message))
}

func logAction(ctx context.Context, db querier, by Member, jobID, message string) error {
	_, err := all[struct{}](ctx, db, `
		WITH held AS (SELECT id FROM jobs WHERE org_id = $1 AND id = $2 FOR KEY SHARE), `+appendEvents+` SELECT FROM held`,
		by.OrgID, jobID, storableEvents(report.Event{Level: report.Info, Actor: by.Email, Message: message}))
	return err
}

// loggedJob saves the job's document, and logs who did if it is new or differs.
func (s saver) loggedJob(ctx context.Context, change JobChange) (string, error) {
	message, differs := "Created the job", true
	if change.ID != "" {
		message = "Changed the job's definition"
		err := s.tx.QueryRow(ctx, `SELECT spec::text <> $3::json::text FROM jobs WHERE org_id = $1 AND id = $2`,
			s.by.OrgID, change.ID, change.Spec).Scan(&differs)
		if err != nil {
			return "", err
		}
	}
	id, err := s.job(ctx, change)
	if err != nil || !differs {
		return id, err
	}
	return id, logAction(ctx, s.tx, s.by, id, message)
}

// Events returns up to limit of the job's latest events, newest first.
func (s *Store) Events(ctx context.Context, job Job, limit int) ([]report.Event, error) {
	events, err := all[report.Event](ctx, s.pool, `
		SELECT at, level, actor, message, detail FROM job_events e JOIN jobs j ON j.id = job_id
		WHERE org_id = $1 AND job_id = $2 ORDER BY e.id DESC LIMIT $3`, job.OrgID, job.ID, limit)
	return events, wrap("read events", err)
}
