package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Glance is the part of an Observation whose size does not depend on the job's tables. Its status has none, and its
// job has only ID, Name, Desired, Generation and the names of its connections.
type Glance struct {
	Observation
	TableCount int
}

// Glances lists the organization's jobs by name.
func (s *Store) Glances(ctx context.Context, orgID string) ([]Glance, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT j.id, j.name, j.desired, j.generation, j.spec #>> '{source,connection}', j.spec #>> '{target,connection}',
		       coalesce(s.table_count, 0), coalesce(s.summary, '{}'), `+freshness+`ORDER BY j.name`, orgID)
	glances, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (g Glance, err error) {
		err = row.Scan(&g.ID, &g.Name, &g.Desired, &g.Generation, &g.Spec.Source.Connection, &g.Spec.Target.Connection,
			&g.TableCount, &g.Status, &g.Observed, &g.Age, &g.Held)
		return g, err
	})
	return glances, wrap("list jobs", err)
}
