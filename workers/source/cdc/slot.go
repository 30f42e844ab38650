package cdc

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/report"
)

// Standing is how the source sees a job.
type Standing struct {
	// Slot is nil while there is none.
	Slot     *report.Slot
	LagBytes int64
	// Waiting says what a new slot is waiting for, if anything.
	Waiting string
}

// noticeableWAL is more than a slot keeps in the ordinary course of things.
const noticeableWAL = 64 << 20

const slotQuery = `
	SELECT active, coalesce(pg_current_wal_lsn() - restart_lsn, 0)::bigint,
		greatest(pg_current_wal_lsn() - confirmed_flush_lsn, 0)::bigint, coalesce(spill_bytes, 0),
		coalesce((SELECT pid FROM pg_stat_activity WHERE backend_xid IS NOT NULL ORDER BY age(backend_xid) DESC LIMIT 1), 0),
		coalesce((SELECT min(blocker) FROM pg_replication_slots making, unnest(pg_blocking_pids(making.active_pid)) blocker
			WHERE starts_with(making.slot_name::text, $1::text) AND making.confirmed_flush_lsn IS NULL), -1)
	FROM pg_replication_slots LEFT JOIN pg_stat_replication_slots USING (slot_name) WHERE slot_name = $1::text`

// Inspect looks at the job's slot.
func (k *Keeper) Inspect(ctx context.Context) (Standing, error) {
	var standing Standing
	err := k.pool.Use(ctx, func(conn *pgx.Conn) error {
		slot := report.Slot{Name: k.config.slotName(), MaxRetainedBytes: k.config.Spec.WALCap()}
		var oldestWriter, blocker int
		err := conn.QueryRow(ctx, slotQuery, slot.Name).
			Scan(&slot.Active, &slot.RetainedWALBytes, &standing.LagBytes, &slot.SpilledBytes, &oldestWriter, &blocker)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		slot.HeldBy = holder(slot, standing.LagBytes, oldestWriter)
		standing.Slot, standing.Waiting = &slot, waiting(blocker)
		return err
	})
	return standing, err
}

func holder(slot report.Slot, lagBytes int64, oldestWriter int) string {
	switch {
	case !slot.Active:
		return "The job is not reading, so the source keeps all new WAL."
	case lagBytes > noticeableWAL:
		return "The target has not stored the latest changes yet."
	case slot.RetainedWALBytes > noticeableWAL && oldestWriter != 0:
		return fmt.Sprintf("An open transaction on the source may hold it: the oldest is in process %d.", oldestWriter)
	default:
		return "Only recent WAL, which the source frees as the slot advances."
	}
}

func waiting(blocker int) string {
	switch {
	case blocker < 0:
		return ""
	case blocker == 0:
		return "A new snapshot is waiting for a prepared transaction on the source to end; see pg_prepared_xacts."
	default:
		return fmt.Sprintf("A new snapshot is waiting for the open transaction of process %d on the source to end.", blocker)
	}
}
