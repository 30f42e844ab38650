// Package pgsql holds what the PostgreSQL source and target share: sessions, quoting, types, errors and checksums.
package pgsql

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
)

// OwnSchema holds Tailrace's bookkeeping in a target, and is never replicated.
const OwnSchema = "tailrace"

// BeginReading opens a transaction that sees one snapshot throughout.
const BeginReading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

// Settings are run-time parameters by name.
type Settings map[string]string

// pinned makes a value's text the same in every session, whatever the role or database has set, and keeps their
// timeouts and row filters away from our work.
var pinned = Settings{
	"client_encoding":                     "UTF8",
	"DateStyle":                           "ISO, YMD",
	"IntervalStyle":                       "postgres",
	"TimeZone":                            "UTC",
	"extra_float_digits":                  "3",
	"bytea_output":                        "hex",
	"lc_monetary":                         "C",
	"array_nulls":                         "on",
	"xmloption":                           "content",
	"search_path":                         "",
	"standard_conforming_strings":         "on",
	"quote_all_identifiers":               "off",
	"client_min_messages":                 "warning",
	"row_security":                        "off",
	"default_transaction_isolation":       "read committed",
	"statement_timeout":                   "0",
	"lock_timeout":                        "0",
	"idle_in_transaction_session_timeout": "0",
	"idle_session_timeout":                "0",
	"transaction_timeout":                 "0",
	"jit":                                 "off",
}

// Server is one end of a job.
type Server struct {
	// Role is "source" or "target", for messages.
	Role   string
	Config *pgx.ConnConfig
	Tag    Tag
}

// Connect opens a session with the pinned settings and the given ones.
func (s Server) Connect(ctx context.Context, extra Settings) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, s.config())
	if err != nil {
		return nil, s.Explain(err)
	}
	if err := pin(ctx, conn.PgConn(), extra); err != nil {
		Close(conn)
		return nil, s.Explain(err)
	}
	return conn, nil
}

// ConnectReplication opens a logical replication session, which takes only simple queries.
func (s Server) ConnectReplication(ctx context.Context, extra Settings) (*pgconn.PgConn, error) {
	config := s.config()
	config.RuntimeParams["replication"] = "database"
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return nil, s.Explain(err)
	}
	if err := pin(ctx, conn, extra); err != nil {
		Close(conn)
		return nil, s.Explain(err)
	}
	return conn, nil
}

func (s Server) config() *pgx.ConnConfig {
	config := s.Config.Copy()
	config.RuntimeParams = map[string]string{"application_name": s.Tag.String(), "client_encoding": "UTF8"}
	// Closing the socket alone would leave a waiting backend behind, with its locks or its slot.
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: time.Second}
	}
	return config
}

// pin sets what the server's version knows. It does so after start-up, since poolers refuse such parameters there.
func pin(ctx context.Context, conn *pgconn.PgConn, extra Settings) error {
	settings := maps.Clone(pinned)
	maps.Copy(settings, extra)
	var values []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		values = append(values, "("+Literal(name)+","+Literal(settings[name])+")")
	}
	return conn.Exec(ctx, `
		SELECT pg_catalog.set_config(name, value, false) FROM (VALUES `+strings.Join(values, ",")+`) s(name, value)
		WHERE pg_catalog.current_setting(name, true) IS NOT NULL;
		SELECT set_config('client_connection_check_interval', '1s', false)
		WHERE current_setting('client_connection_check_interval', true) IS NOT NULL AND version() LIKE '%linux%'`).Close()
}

// Close ends a session, even one whose work was cancelled.
func Close(conn interface{ Close(context.Context) error }) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // The socket is closed whatever the outcome.
}

// ExecAll runs statements in one transaction.
func ExecAll(ctx context.Context, conn *pgx.Conn, statements []string) error {
	return conn.PgConn().Exec(ctx, strings.Join(statements, ";\n")).Close()
}
