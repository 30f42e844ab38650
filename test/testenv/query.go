package testenv

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Exec runs SQL. Several statements run as one transaction, unless they say otherwise.
func (d *Database) Exec(sql string, args ...any) {
	d.t.Helper()
	require.NoError(d.t, d.Try(sql, args...), sql)
}

// Try is Exec for SQL that may fail.
func (d *Database) Try(sql string, args ...any) error {
	return d.withConn(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql, args...)
		return err
	})
}

// Rows returns each row as PostgreSQL's own text, with "|" between columns and NULL spelled out.
func (d *Database) Rows(sql string, args ...any) []string {
	d.t.Helper()
	var lines []string
	err := d.withConn(func(ctx context.Context, conn *pgx.Conn) error {
		rows, err := conn.Query(ctx, sql, args...)
		if err != nil {
			return err
		}
		lines, err = pgx.CollectRows(rows, rowText)
		return err
	})
	require.NoError(d.t, err, sql)
	return lines
}

// Value returns the text of a query's only row.
func (d *Database) Value(sql string, args ...any) string {
	d.t.Helper()
	rows := d.Rows(sql, args...)
	require.Len(d.t, rows, 1, sql)
	return rows[0]
}

// Await polls until the query returns one row that is true.
func (d *Database) Await(sql string, args ...any) {
	d.t.Helper()
	Await(d.t, sql, func() bool { return strings.Join(d.Rows(sql, args...), "") == "t" })
}

// Connect opens a connection that lasts until the test ends, for transactions that stay open.
func (d *Database) Connect() *pgx.Conn {
	d.t.Helper()
	conn, err := pgx.Connect(context.Background(), d.URL)
	require.NoError(d.t, err)
	d.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// pinnedSettings make a value's text the same in every database, whatever a test has set there.
var pinnedSettings = map[string]string{
	"client_encoding": "UTF8", "TimeZone": "UTC", "DateStyle": "ISO, MDY", "IntervalStyle": "postgres",
	"extra_float_digits": "3", "bytea_output": "hex", "standard_conforming_strings": "on", "statement_timeout": "0",
}

// withConn does not use the test's context, which has ended by the time that cleanups run.
func (d *Database) withConn(use func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), Size(Patience, 5*Patience))
	defer cancel()
	config, err := pgx.ParseConfig(d.URL)
	if err != nil {
		return err
	}
	config.RuntimeParams = pinnedSettings
	config.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return use(ctx, conn)
}

func rowText(row pgx.CollectableRow) (string, error) {
	cells := make([]string, len(row.RawValues()))
	for i, raw := range row.RawValues() {
		cells[i] = string(raw)
		if raw == nil {
			cells[i] = "NULL"
		}
	}
	return strings.Join(cells, "|"), nil
}
