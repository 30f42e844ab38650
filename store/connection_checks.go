package store

import (
	"context"
	"time"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// ConnectionRecord is a connection without its secrets, with who made it and how its latest check went.
type ConnectionRecord struct {
	ID, OrgID, Name string
	Spec            spec.Connection
	Applied         bool
	UsedBy          []string
	// CreatedBy is empty if that account is gone.
	CreatedBy string
	CreatedAt time.Time
	Check     *report.Check
	CheckedAt *time.Time
}

const connectionRecords = `
	SELECT ` + connectionColumns + `, coalesce((SELECT email FROM users WHERE id = c.created_by), ''), created_at, finding, checked_at
	FROM connections c LEFT JOIN connection_checks ON connection_id = c.id WHERE org_id = $1`

// ConnectionRecords lists the organization's connections by name.
func (s *Store) ConnectionRecords(ctx context.Context, orgID string) ([]ConnectionRecord, error) {
	records, err := all[ConnectionRecord](ctx, s.pool, connectionRecords+` ORDER BY name`, orgID)
	return records, wrap("list connections", err)
}

// ConnectionRecord returns one of ConnectionRecords.
func (s *Store) ConnectionRecord(ctx context.Context, orgID, name string) (ConnectionRecord, error) {
	record, err := one[ConnectionRecord](ctx, s.pool, connectionRecords+` AND name = $2`, orgID, name)
	return record, wrap("read a connection", err)
}

// SaveConnectionCheck keeps the check that began last, so that a slow one of an old password hides no newer one.
func (s *Store) SaveConnectionCheck(ctx context.Context, orgID, name string, check report.Check, began time.Time) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO connection_checks AS k SELECT id, $3, $4 FROM connections WHERE org_id = $1 AND name = $2
		ON CONFLICT (connection_id) DO UPDATE SET finding = excluded.finding, checked_at = excluded.checked_at
		WHERE k.checked_at <= excluded.checked_at`, orgID, name, check, began)
	return wrap("save a connection's check", err)
}
