package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// blockerQuery leaves out Tailrace's own sessions, which end their waits for each other by themselves.
const blockerQuery = `
	SELECT blocker, coalesce(' on ' || relation::regclass::text, '')
	FROM pg_locks JOIN pg_stat_activity ours USING (pid), unnest(pg_blocking_pids(pid)) blocker
	WHERE NOT granted AND waitstart < now() - $2::interval AND starts_with(ours.application_name, $1)
		AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE pid = blocker AND starts_with(application_name, 'tailrace_'))
	ORDER BY waitstart LIMIT 1`

// FindBlocker says who has kept one of the job's sessions waiting for a lock for so long. It returns nil if nobody
// has, and also if the target cannot be asked.
func FindBlocker(ctx context.Context, pool *pgsql.Pool, atLeast time.Duration) (fault *change.Fault) {
	_ = pool.Use(ctx, func(conn *pgx.Conn) error {
		var pid int
		var onTable string
		err := conn.QueryRow(ctx, blockerQuery, pool.Server.Tag.Prefix(), atLeast).Scan(&pid, &onTable)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err == nil {
			fault = blockedBy(pid, onTable)
		}
		return err
	})
	return fault
}

func blockedBy(pid int, onTable string) *change.Fault {
	if pid == 0 {
		return &change.Fault{
			Cause: fmt.Sprintf("The job is waiting for a lock%s in the target, which a prepared transaction holds.", onTable),
			Fix:   "-- On the target, find it, then commit it or roll it back:\nSELECT * FROM pg_prepared_xacts;",
		}
	}
	return &change.Fault{
		Cause: fmt.Sprintf("The job is waiting for a lock%s in the target, behind process %d.", onTable, pid),
		Fix: fmt.Sprintf("-- On the target, see what that process is doing:\n"+
			"SELECT usename, state, xact_start, query FROM pg_stat_activity WHERE pid = %d;\n"+
			"-- Let it finish, or end it with: SELECT pg_terminate_backend(%[1]d);", pid),
	}
}
