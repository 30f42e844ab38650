package store

import (
	"context"
	"encoding/json"
	"fmt"

	"tailrace/internal/spec"
)

// Connection is a saved Connection document.
type Connection struct {
	ID, OrgID, Name string
	Spec            spec.Connection
	// Applied is set if apply created it, so that a later apply may prune it.
	Applied bool
	// UsedBy names the jobs that use it.
	UsedBy []string
}

const connectionColumns = `id, org_id, name, redacted, applied, ARRAY(
	SELECT j.name FROM job_connections u JOIN jobs j ON j.id = u.job_id
	WHERE u.org_id = c.org_id AND u.connection = c.name ORDER BY j.name)`

// Connection returns a connection with its secrets unsealed.
func (s *Store) Connection(ctx context.Context, orgID, name string) (Connection, error) {
	row, err := one[struct {
		Connection
		Sealed []byte
	}](ctx, s.pool, `SELECT `+connectionColumns+`, sealed FROM connections c WHERE org_id = $1 AND name = $2`, orgID, name)
	var document []byte
	if err == nil {
		document, err = s.sealer.open(row.Sealed, row.OrgID, row.ID)
	}
	if err == nil {
		row.Spec = spec.Connection{}
		err = json.Unmarshal(document, &row.Spec)
	}
	return row.Connection, wrap(fmt.Sprintf("read connection %q", name), err)
}

// Connections lists the organization's connections by name, without their secrets.
func (s *Store) Connections(ctx context.Context, orgID string) ([]Connection, error) {
	connections, err := all[Connection](ctx, s.pool, `
		SELECT `+connectionColumns+` FROM connections c WHERE org_id = $1 ORDER BY name`, orgID)
	return connections, wrap("list connections", err)
}

// DeleteConnection returns ErrConflict while a job uses the connection.
func (s *Store) DeleteConnection(ctx context.Context, orgID, name string) error {
	return wrap("delete a connection", touched(s.pool.Exec(ctx, `
		DELETE FROM connections WHERE org_id = $1 AND name = $2`, orgID, name)))
}
