package cdc

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

func (c Config) heartbeatTable() (change.Name, bool) {
	schema, table, ok := c.Spec.Heartbeat()
	return change.Name{Schema: schema, Table: table}, ok
}

// madeByUs is the comment on what the job creates, and may therefore remove.
func (c Config) madeByUs() string {
	return "Heartbeat of Tailrace job " + c.Server.Tag.JobID
}

// heartbeat is the SQL for one heartbeat table.
type heartbeat struct {
	create []string
	beat   string
}

// planHeartbeat takes an existing table if it has a timestamp to set and at most one row, so that a mistyped name
// cannot damage real data.
func (c Config) planHeartbeat(ctx context.Context, conn *pgx.Conn, name change.Name) (heartbeat, error) {
	var clock, key string
	var writable bool
	err := conn.QueryRow(ctx, `
		SELECT coalesce((SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
				AND atttypid IN ('timestamptz'::regtype, 'timestamp'::regtype) ORDER BY attnum LIMIT 1), ''),
			coalesce((SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
				WHERE indrelid = c.oid AND indisprimary AND NOT atthasdef AND attidentity = ''), ''),
			has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
				AND has_table_privilege(c.oid, 'INSERT') AND has_table_privilege(c.oid, 'UPDATE')
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = $1 AND relname = $2`,
		name.Schema, name.Table).Scan(&clock, &key, &writable)
	if errors.Is(err, pgx.ErrNoRows) {
		return c.planHeartbeatTable(ctx, conn, name)
	}
	if err != nil {
		return heartbeat{}, err
	}
	table := pgsql.TableIdent(name)
	if !writable {
		return heartbeat{}, &change.Fault{
			Cause: fmt.Sprintf("The heartbeat table %s cannot be written.", pgsql.Show(name)),
			Fix: fmt.Sprintf("GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT, INSERT, UPDATE ON %s TO %[2]s;",
				pgsql.Ident(name.Schema), pgsql.Ident(c.Server.Config.User), table),
		}
	}
	var crowded bool
	if err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+table+" OFFSET 1)").Scan(&crowded); err != nil {
		return heartbeat{}, err
	}
	if clock == "" || crowded {
		return heartbeat{}, &change.Fault{
			Cause: fmt.Sprintf("%s is not a heartbeat table, which has a timestamp column and at most one row.", pgsql.Show(name)),
			Fix:   "Set source.heartbeat_table to a new name, and Tailrace creates the table.",
		}
	}
	return heartbeat{beat: beatSQL(table, clock, key)}, nil
}

func (c Config) planHeartbeatTable(ctx context.Context, conn *pgx.Conn, name change.Name) (heartbeat, error) {
	table, schema, mark := pgsql.TableIdent(name), pgsql.Ident(name.Schema), pgsql.Literal(c.madeByUs())
	planned := heartbeat{beat: beatSQL(table, "beat_at", "id")}
	exists, allowed, err := pgsql.SchemaAccess(ctx, conn, name.Schema)
	if err != nil {
		return planned, err
	}
	definition := "CREATE TABLE " + table + " (id integer PRIMARY KEY, beat_at timestamptz NOT NULL)"
	if !allowed {
		return planned, &change.Fault{
			Cause: fmt.Sprintf("The heartbeat table %s does not exist, and the role may not create it.", pgsql.Show(name)),
			Fix: fmt.Sprintf("CREATE SCHEMA IF NOT EXISTS %s; %s; GRANT USAGE ON SCHEMA %[1]s TO %[3]s; GRANT SELECT, INSERT, UPDATE ON %s TO %[3]s;",
				schema, definition, pgsql.Ident(c.Server.Config.User), table),
		}
	}
	if !exists {
		planned.create = []string{"CREATE SCHEMA " + schema, "COMMENT ON SCHEMA " + schema + " IS " + mark}
	}
	planned.create = append(planned.create, definition, "COMMENT ON TABLE "+table+" IS "+mark)
	return planned, nil
}

func beatSQL(table, clock, key string) string {
	columns, values := pgsql.Ident(clock), "now()"
	if key != "" && key != clock {
		columns, values = columns+", "+pgsql.Ident(key), values+", '1'"
	}
	return fmt.Sprintf(`WITH beaten AS (UPDATE %s SET %s = now() WHERE (SELECT count(*) FROM %[1]s) = 1 RETURNING 1)
		INSERT INTO %[1]s (%[3]s) SELECT %s WHERE NOT EXISTS (SELECT FROM %[1]s) ON CONFLICT DO NOTHING`,
		table, pgsql.Ident(clock), columns, values)
}

// dropHeartbeat removes the tables and schemas that carry our mark, unless something else has come to depend on them.
func (c Config) dropHeartbeat(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		SELECT CASE WHEN classoid = 'pg_class'::regclass THEN 'DROP TABLE ' || objoid::regclass
			ELSE 'DROP SCHEMA ' || objoid::regnamespace END
		FROM pg_description WHERE description = $1 AND objsubid = 0
			AND classoid IN ('pg_class'::regclass, 'pg_namespace'::regclass)
		ORDER BY classoid <> 'pg_class'::regclass`, c.madeByUs())
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil && pgsql.Code(err) != pgerrcode.DependentObjectsStillExist {
			return err
		}
	}
	return nil
}
