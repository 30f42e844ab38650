package pgsql

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Tag is the application_name of a run's sessions, by which a later run finds them.
type Tag struct {
	JobID string
	// Epoch is zero for sessions that belong to no run.
	Epoch int64
}

// Prefix begins the name of everything that the job makes in a database.
func (t Tag) Prefix() string {
	return "tailrace_" + strings.ReplaceAll(t.JobID, "-", "")
}

func (t Tag) String() string {
	if t.Epoch == 0 {
		return "tailrace"
	}
	return fmt.Sprintf("%s %016x", t.Prefix(), t.Epoch)
}

// EndEarlierRuns ends the sessions of the job's earlier runs, which may still hold locks or the slot.
func (t Tag) EndEarlierRuns(ctx context.Context, conn *pgx.Conn) error {
	// A sender that is blocked on a frozen reader survives the first request, so ask until none is left.
	for {
		ended, err := conn.Exec(ctx, `
			SELECT pg_terminate_backend(pid), pg_sleep(0.01) FROM pg_stat_activity
			WHERE usename = current_user AND starts_with(application_name, $1) AND application_name COLLATE "C" < $2`,
			t.Prefix()+" ", t.String())
		if err != nil || ended.RowsAffected() == 0 {
			return err
		}
	}
}

// EndAllRuns ends the sessions of every run of the job.
func (t Tag) EndAllRuns(ctx context.Context, conn *pgx.Conn) error {
	t.Epoch = math.MaxInt64
	return t.EndEarlierRuns(ctx, conn)
}
