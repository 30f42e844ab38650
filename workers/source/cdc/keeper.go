package cdc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"tailrace/workers/pgsql"
)

// Keeper protects the source from a job, whether or not the job is running and its target can be reached.
type Keeper struct {
	config Config
	pool   *pgsql.Pool
}

// NewKeeper returns a keeper that connects when it is used.
func NewKeeper(config Config) *Keeper {
	return &Keeper{config: config, pool: &pgsql.Pool{Server: config.Server, Settings: catalogSettings}}
}

// Close ends the keeper's session.
func (k *Keeper) Close() { k.pool.Close() }

// UnpublishKeyless takes tables that have lost their replica identity out of our publication, where they would make
// the application's updates fail.
func (k *Keeper) UnpublishKeyless(ctx context.Context) error {
	return k.pool.Use(ctx, func(conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, `
			SELECT format('ALTER PUBLICATION %I DROP TABLE ONLY %s', pubname, c.oid::regclass)
			FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid JOIN pg_class c ON c.oid = prrelid
			WHERE pubname = $1 AND CASE relreplident
				WHEN 'f' THEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v' AND NOT attisdropped)
				ELSE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
					AND (relreplident = 'd' AND indisprimary OR relreplident = 'i' AND indisreplident)) END`,
			k.config.fullPublication())
		statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
		for _, statement := range statements {
			if _, failure := conn.Exec(ctx, statement); !lostRace(failure) {
				err = errors.Join(err, failure)
			}
		}
		return err
	})
}

// Beat writes to the job's heartbeat table, if it has one, and creates it if it is missing.
func (k *Keeper) Beat(ctx context.Context) error {
	name, ok := k.config.heartbeatTable()
	if !ok {
		return nil
	}
	return k.pool.Use(ctx, func(conn *pgx.Conn) error {
		planned, err := k.config.planHeartbeat(ctx, conn, name)
		if err != nil {
			return err
		}
		return pgsql.ExecAll(ctx, conn, append(planned.create, planned.beat))
	})
}

// ReleaseSlot drops the slot, which frees the WAL that the source keeps for the job.
func (k *Keeper) ReleaseSlot(ctx context.Context) error {
	return k.pool.Use(ctx, func(conn *pgx.Conn) error {
		if err := k.config.Server.Tag.EndAllRuns(ctx, conn); err != nil {
			return err
		}
		return dropSlot(ctx, conn, k.config.slotName())
	})
}

// Remove drops everything that the job made on the source.
func (k *Keeper) Remove(ctx context.Context) error {
	if err := k.ReleaseSlot(ctx); err != nil {
		return err
	}
	return k.pool.Use(ctx, func(conn *pgx.Conn) error {
		if err := k.config.dropPublications(ctx, conn); err != nil {
			return err
		}
		return k.config.dropHeartbeat(ctx, conn)
	})
}

// dropSlot allows a moment for a sender that is on its way out.
func dropSlot(ctx context.Context, conn *pgx.Conn, name string) error {
	const attempts, pause = 20, 50 * time.Millisecond
	var err error
	for range attempts {
		_, err = conn.Exec(ctx, "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1", name)
		if pgsql.Code(err) != pgerrcode.ObjectInUse {
			return err
		}
		time.Sleep(pause)
	}
	return fmt.Errorf("dropping the slot: %w", err)
}
