package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// lockDDL lets one job at a time create things, since IF NOT EXISTS does not settle a race.
const lockDDL = "SELECT pg_advisory_xact_lock(hashtext('tailrace ddl'))"

// beforeDDL also bounds the wait for a table, behind which its readers and every other job's DDL would queue.
var beforeDDL = []string{lockDDL, "SET LOCAL lock_timeout = '2s'"}

// A claim says which job writes a table. Its regclass follows the table through a dump and restore.
const bookkeepingTables = `
	CREATE TABLE tailrace.checkpoints (
		job uuid PRIMARY KEY, name text NOT NULL, version int NOT NULL, epoch bigint NOT NULL,
		position bigint NOT NULL DEFAULT 0, source jsonb) WITH (fillfactor = 20);
	CREATE TABLE tailrace.table_states (
		job uuid REFERENCES tailrace.checkpoints ON DELETE CASCADE, source_schema text, source_table text,
		state jsonb NOT NULL, PRIMARY KEY (job, source_schema, source_table));
	CREATE TABLE tailrace.claims (
		target_schema text, target_table text, relation regclass NOT NULL,
		job uuid NOT NULL REFERENCES tailrace.checkpoints ON DELETE CASCADE, source_schema text NOT NULL,
		source_table text NOT NULL, created boolean NOT NULL, had_rows boolean NOT NULL, active boolean NOT NULL,
		PRIMARY KEY (target_schema, target_table))`

func hasBookkeeping(ctx context.Context, conn *pgx.Conn) (exists bool, err error) {
	err = conn.QueryRow(ctx, `SELECT EXISTS (
		SELECT FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = 'tailrace' AND relname = 'checkpoints')`).Scan(&exists)
	return exists, err
}

func createBookkeeping(ctx context.Context, conn *pgx.Conn) error {
	if exists, err := hasBookkeeping(ctx, conn); exists || err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, lockDDL); err != nil {
		return err
	}
	if madeMeanwhile, err := hasBookkeeping(ctx, conn); madeMeanwhile || err != nil {
		return err
	}
	exists, _, err := pgsql.SchemaAccess(ctx, conn, pgsql.OwnSchema)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, "CREATE SCHEMA tailrace")
	}
	if err == nil {
		_, err = conn.Exec(ctx, bookkeepingTables)
	}
	return err
}

// raiseEpoch fences out every earlier run: each write transaction checks the epoch before it commits.
func (t *Target) raiseEpoch(ctx context.Context) error {
	return pgx.BeginFunc(ctx, t.conn, func(tx pgx.Tx) error {
		if err := createBookkeeping(ctx, t.conn); err != nil {
			return err
		}
		raised, err := tx.Exec(ctx, `
			INSERT INTO tailrace.checkpoints AS c (job, name, version, epoch) VALUES ($1, $2, $3, $4)
			ON CONFLICT (job) DO UPDATE SET epoch = excluded.epoch WHERE c.epoch < excluded.epoch`,
			t.Server.Tag.JobID, t.JobName, change.CheckpointVersion, t.Server.Tag.Epoch)
		if err == nil && raised.RowsAffected() == 0 {
			return change.ErrFenced
		}
		return err
	})
}

// checkFence ends a transaction that carries no checkpoint. Its lock keeps a takeover waiting until the commit.
func (t *Target) checkFence(ctx context.Context, conn *pgx.Conn) error {
	held, err := conn.Exec(ctx, "SELECT FROM tailrace.checkpoints WHERE job = $1 AND epoch = $2 FOR SHARE",
		t.Server.Tag.JobID, t.Server.Tag.Epoch)
	if err == nil && held.RowsAffected() == 0 {
		return change.ErrFenced
	}
	return err
}

func (t *Target) readCheckpoint(ctx context.Context) (change.Checkpoint, error) {
	var checkpoint change.Checkpoint
	var version int
	err := t.conn.QueryRow(ctx, "SELECT version, position, source FROM tailrace.checkpoints WHERE job = $1", t.Server.Tag.JobID).
		Scan(&version, &checkpoint.Offset, (*[]byte)(&checkpoint.Source))
	if errors.Is(err, pgx.ErrNoRows) {
		return checkpoint, nil
	}
	if err != nil {
		return checkpoint, err
	}
	if version > change.CheckpointVersion {
		return checkpoint, &change.Fault{
			Cause: fmt.Sprintf("The target's checkpoint has the format %d, which a later Tailrace wrote.", version),
			Fix:   "Upgrade Tailrace.",
		}
	}
	rows, _ := t.conn.Query(ctx, "SELECT state FROM tailrace.table_states WHERE job = $1", t.Server.Tag.JobID)
	checkpoint.Tables, err = pgx.CollectRows(rows, pgx.RowTo[*change.TableState])
	return checkpoint, err
}

const saveStatesSQL = `
	WITH states AS (
		SELECT state #>> '{shape,name,schema}' AS schema, state #>> '{shape,name,table}' AS name, state
		FROM jsonb_array_elements($2::text::jsonb) state
	), released AS (
		UPDATE tailrace.claims SET active = false
		WHERE job = $1::text::uuid AND (source_schema, source_table) IN (
			SELECT schema, name FROM states WHERE state->>'phase' = 'retired'))
	INSERT INTO tailrace.table_states SELECT $1::text::uuid, * FROM states
	ON CONFLICT (job, source_schema, source_table) DO UPDATE SET state = excluded.state`

const savePositionSQL = `
	UPDATE tailrace.checkpoints SET position = $3::text::bigint, source = coalesce($4::text::jsonb, source)
	WHERE job = $1::text::uuid AND epoch = $2::text::bigint`

func (t *Target) queueCheckpoint(ctx context.Context, checkpoint change.Checkpoint) error {
	job := []byte(t.Server.Tag.JobID)
	if len(checkpoint.Tables) > 0 {
		states, err := json.Marshal(checkpoint.Tables)
		if err != nil {
			return err
		}
		if err := t.writer.queue(ctx, statement{sql: saveStatesSQL, params: [][]byte{job, states}}); err != nil {
			return err
		}
	}
	epoch, position := strconv.AppendInt(nil, t.Server.Tag.Epoch, 10), strconv.AppendUint(nil, uint64(checkpoint.Offset), 10)
	return t.writer.queue(ctx, statement{
		sql: savePositionSQL, params: [][]byte{job, epoch, position, checkpoint.Source}, expect: 1, otherwise: change.ErrFenced,
	})
}

// Remove deletes a job's checkpoint, claims and staging tables. The tables that it wrote stay.
func Remove(ctx context.Context, config Config) error {
	pool := pgsql.Pool{Server: config.Server}
	defer pool.Close()
	return pool.Use(ctx, func(conn *pgx.Conn) error {
		if err := config.Server.Tag.EndAllRuns(ctx, conn); err != nil {
			return err
		}
		if exists, err := hasBookkeeping(ctx, conn); !exists || err != nil {
			return err
		}
		if _, err := conn.Exec(ctx, "DELETE FROM tailrace.checkpoints WHERE job = $1", config.Server.Tag.JobID); err != nil {
			return err
		}
		return config.dropStaging(ctx, conn)
	})
}
