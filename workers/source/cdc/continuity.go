package cdc

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const sqlASCII = "SQL_ASCII"

var errNoEncoding = &change.Fault{
	Cause: "The source database's encoding is SQL_ASCII, so the meaning of its bytes is unknown.",
	Fix:   "Dump the database with its true encoding (pg_dump --encoding) and restore it into one that declares it.",
}

// broken is the fault of a log that can no longer be followed.
func broken(cause string) *change.Fault {
	return &change.Fault{
		Cause: cause + " Changes may have been missed.",
		Fix:   "Resync the job: it makes a new slot, copies every table again and removes rows that were deleted.",
	}
}

var errPublicationReplaced = broken("The publication was dropped, or dropped and made again.")

// continues reports whether the slot can go on from the checkpoint. If it cannot, and nobody asked for a new start,
// the job stops: the server would silently skip ahead.
func (s *Source) continues(ctx context.Context, db pgsql.Database, from change.Checkpoint) (bool, error) {
	remembered := slices.Sorted(maps.Keys(s.chooser.memory.Publications))
	if from.Source == nil || !slices.Equal(remembered, s.publicationNames()) {
		return false, nil
	}
	fault, err := s.findBreak(ctx, db, from.Offset)
	if err != nil || fault == nil {
		return err == nil, err
	}
	if s.MayRestart {
		return false, nil
	}
	return false, fault
}

func (s *Source) findBreak(ctx context.Context, db pgsql.Database, from change.Offset) (*change.Fault, error) {
	if db.ID != s.chooser.memory.Database {
		return broken("The source is not the database that the job was reading."), nil
	}
	var usable, invalid bool
	var confirmed, end pglogrepl.LSN
	err := s.conn.QueryRow(ctx, `
		SELECT coalesce(plugin = 'pgoutput' AND database = current_database(), false),
			wal_status IS NOT DISTINCT FROM 'lost' OR to_jsonb(s)->>'invalidation_reason' IS NOT NULL,
			coalesce(confirmed_flush_lsn, '0/0')::text, pg_current_wal_insert_lsn()::text
		FROM pg_replication_slots s WHERE slot_name = $1`, s.slotName()).Scan(&usable, &invalid, &confirmed, &end)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return broken("The replication slot " + s.slotName() + " is gone."), nil
	case err != nil:
		return nil, err
	case !usable:
		return broken("The replication slot " + s.slotName() + " was replaced by one of another kind."), nil
	case invalid:
		return broken("The source invalidated the replication slot, as it does past max_slot_wal_keep_size."), nil
	case change.Offset(confirmed) > from:
		return broken("The replication slot is ahead of the target's checkpoint: it was made again or moved, " +
			"or the target was restored from a backup."), nil
	case change.Offset(end) < from:
		return broken("The source's log ends before the target's checkpoint: it was restored or failed over."), nil
	}
	publications, err := s.publicationIDs(ctx)
	if err == nil && !maps.Equal(publications, s.chooser.memory.Publications) {
		return errPublicationReplaced, nil
	}
	return nil, err
}

func (s *Source) publicationIDs(ctx context.Context) (map[string]uint32, error) {
	ids := map[string]uint32{}
	var name string
	var id uint32
	rows, _ := s.conn.Query(ctx, "SELECT pubname, oid FROM pg_publication WHERE pubname = ANY($1)", s.publicationNames())
	_, err := pgx.ForEachRow(rows, []any{&name, &id}, func() error {
		ids[name] = id
		return nil
	})
	return ids, err
}
