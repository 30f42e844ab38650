package pgsql

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/report"
)

// Database is what a session's server says of itself.
type Database struct {
	// ID is the same by whichever address the database is reached.
	ID        string
	Name      string
	User      string
	Version   int
	Encoding  string
	Standby   bool
	CanCreate bool
	// ReadOnly is the role's or the database's own choice, which Tailrace does not override.
	ReadOnly bool
}

const oldestVersion = 14_00_00

// Describe asks the server which database the session is in.
func Describe(ctx context.Context, conn *pgx.Conn) (Database, error) {
	rows, _ := conn.Query(ctx, `
		SELECT system_identifier || '/' || d.oid, datname, current_user, current_setting('server_version_num')::int,
			current_setting('server_encoding'), pg_is_in_recovery(), has_database_privilege(d.oid, 'CREATE'),
			current_setting('default_transaction_read_only')::bool
		FROM pg_control_system(), pg_database d WHERE datname = current_database()`)
	return pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[Database])
}

// CheckServer runs the preflight checks that hold for both ends of a job.
func (s Server) CheckServer(ctx context.Context, conn *pgx.Conn, db Database) []report.Check {
	version := report.Check{
		Name: s.Role + " server", Outcome: report.Pass,
		Message: fmt.Sprintf("Connected to %s as %s, on PostgreSQL %d.", db.Name, db.User, db.Version/1_00_00),
	}
	switch {
	case db.Version < oldestVersion:
		version.Outcome, version.Fix = report.Fail, "Upgrade the server."
		version.Message += " Tailrace needs 14 or later."
	case db.Standby:
		version.Outcome, version.Fix = report.Fail, "Point the connection at the primary."
		version.Message += " The server is a standby."
	}
	return []report.Check{version, s.checkPooler(ctx, conn)}
}

// ReadOnlyCheck is the finding that a role which has to write starts its sessions read-only.
func (s Server) ReadOnlyCheck(db Database, need string) report.Check {
	return report.Check{
		Name: s.Role + " writes", Outcome: report.Fail,
		Message: fmt.Sprintf("The sessions of %s on the %s are read-only, and %s.", db.User, s.Role, need),
		Fix:     fmt.Sprintf("ALTER ROLE %s IN DATABASE %s SET default_transaction_read_only = off;", Ident(db.User), Ident(db.Name)),
	}
}

// PoolerCheck is the finding that a pooler stands between Tailrace and the server.
func (s Server) PoolerCheck(symptom string) report.Check {
	return report.Check{
		Name: s.Role + " pooler", Outcome: report.Fail,
		Message: "The " + s.Role + " is behind a connection pooler: " + symptom + ".",
		Fix:     "Use the server's direct address and port in the connection's URL.",
	}
}

// checkPooler tests behaviour, not the port: under transaction pooling, a second client is handed the backend that
// the first one just used.
func (s Server) checkPooler(ctx context.Context, first *pgx.Conn) report.Check {
	const whoami = "SELECT pg_backend_pid()"
	name := s.Role + " pooler"
	second, err := s.Connect(ctx, nil)
	if err != nil {
		return FailedCheck(name, err)
	}
	defer Close(second)
	var before, other, after int
	err = first.QueryRow(ctx, whoami, pgx.QueryExecModeSimpleProtocol).Scan(&before)
	if err == nil {
		err = pgx.BeginFunc(ctx, second, func(tx pgx.Tx) error {
			if err := tx.QueryRow(ctx, whoami, pgx.QueryExecModeSimpleProtocol).Scan(&other); err != nil || other == before {
				return err
			}
			return first.QueryRow(ctx, whoami, pgx.QueryExecModeSimpleProtocol).Scan(&after)
		})
	}
	if err != nil {
		return FailedCheck(name, s.Explain(err))
	}
	if after != before {
		return s.PoolerCheck("sessions share backends, so their settings would not hold")
	}
	return report.Check{Name: name, Outcome: report.Pass, Message: "Each session has a backend of its own."}
}

// SchemaAccess reports whether a schema exists, and whether the role may create things in it, or else create it.
func SchemaAccess(ctx context.Context, conn *pgx.Conn, schema string) (exists, allowed bool, err error) {
	err = conn.QueryRow(ctx, `
		SELECT n.oid IS NOT NULL, coalesce(has_schema_privilege(n.oid, 'CREATE') AND has_schema_privilege(n.oid, 'USAGE'),
			has_database_privilege(current_database(), 'CREATE'))
		FROM (SELECT) one LEFT JOIN pg_namespace n ON nspname = $1`, schema).Scan(&exists, &allowed)
	return exists, allowed, err
}
