package cdc

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"

	"tailrace/internal/report"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const (
	thenRestart = "-- Then restart the server."
	// headroom is how far a fix raises a limit that has been reached.
	headroom = 5
)

// replicationSettings is what the server allows and has left.
type replicationSettings struct {
	WALLevel     string
	MaxSlots     int
	FreeSlots    int
	HasOurSlot   bool
	SlotWALLimit string
	MaxSenders   int
	Standbys     string
}

func (s *Source) checkReplication(ctx context.Context, survey *Survey) error {
	rows, _ := s.conn.Query(ctx, `
		SELECT current_setting('wal_level'), most, most - (SELECT count(*) FROM pg_replication_slots WHERE NOT temporary),
			EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = $1), current_setting('max_slot_wal_keep_size'),
			current_setting('max_wal_senders')::int, current_setting('synchronous_standby_names')
		FROM (SELECT current_setting('max_replication_slots')::int AS most) setting`, s.slotName())
	settings, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[replicationSettings])
	if err != nil {
		return err
	}
	survey.add(settings.checkWALLevel(), s.checkReplicationRight(ctx, survey.Database, settings.MaxSenders),
		settings.checkSlots(), settings.checkWALLimit())
	if strings.Contains(settings.Standbys, "*") {
		survey.add(anyStandbyCheck)
	}
	if survey.Database.Encoding == sqlASCII {
		survey.add(pgsql.FailedCheck("encoding", errNoEncoding))
	}
	return nil
}

var anyStandbyCheck = report.Check{
	Name: "synchronous standby", Outcome: report.Fail,
	Message: "synchronous_standby_names takes any standby (*), so it could take Tailrace for one, " +
		"and the application's commits would wait for the target.",
	Fix: script("-- Name the real standbys, by their application_name in pg_stat_replication:",
		"ALTER SYSTEM SET synchronous_standby_names = 'walreceiver';", "SELECT pg_reload_conf();"),
}

func (r replicationSettings) checkWALLevel() report.Check {
	check := pgsql.Passed("wal_level", "wal_level is "+r.WALLevel+".")
	if r.WALLevel != "logical" {
		check.Outcome, check.Message = report.Fail, check.Message+" Reading changes needs logical."
		check.Fix = script("ALTER SYSTEM SET wal_level = logical;", thenRestart+" On RDS, set rds.logical_replication to 1.")
	}
	return check
}

func (r replicationSettings) checkSlots() report.Check {
	spare := r.FreeSlots - 1
	if r.HasOurSlot {
		spare++
	}
	check := pgsql.Passed("free slots", fmt.Sprintf("%d of %d replication slots are free.", r.FreeSlots, r.MaxSlots))
	switch {
	case spare < 0:
		check.Outcome, check.Message = report.Fail, check.Message+" The job needs one."
	case spare == 0:
		check.Outcome, check.Message = report.Warn, check.Message+" A resync, a new table and verify each borrow a second one."
	default:
		return check
	}
	check.Fix = script(fmt.Sprintf("ALTER SYSTEM SET max_replication_slots = %d;", r.MaxSlots+headroom),
		thenRestart+" Or drop an unused slot from pg_replication_slots.")
	return check
}

func (r replicationSettings) checkWALLimit() report.Check {
	const name = "max_slot_wal_keep_size"
	if r.SlotWALLimit != "-1" {
		return pgsql.Passed(name, "The server keeps at most "+r.SlotWALLimit+" of WAL for a slot.")
	}
	return report.Check{
		Name: name, Outcome: report.Warn,
		Message: name + " is unlimited. While Tailrace itself is down, nothing stops the slot from filling the source's disk.",
		Fix:     script("ALTER SYSTEM SET max_slot_wal_keep_size = '50GB';", "SELECT pg_reload_conf();"),
	}
}

// checkReplicationRight tries a real replication session: managed services grant the right without the role's flag.
func (s *Source) checkReplicationRight(ctx context.Context, db pgsql.Database, maxSenders int) report.Check {
	const name = "replication right"
	conn, err := s.Server.ConnectReplication(ctx, nil)
	if err == nil {
		defer pgsql.Close(conn)
		_, err = pglogrepl.IdentifySystem(ctx, conn)
	}
	user := pgsql.Ident(db.User)
	switch pgsql.Code(err) {
	case pgerrcode.SyntaxError, pgerrcode.ProtocolViolation:
		return s.Server.PoolerCheck("it does not pass replication connections on")
	case pgerrcode.InsufficientPrivilege:
		err = &change.Fault{
			Cause: db.User + " may not open a replication connection.",
			Fix:   fmt.Sprintf("ALTER ROLE %s REPLICATION;\n-- On RDS: GRANT rds_replication TO %[1]s;", user),
		}
	case pgerrcode.TooManyConnections:
		err = &change.Fault{
			Cause: "The source has no WAL sender free.",
			Fix:   script(fmt.Sprintf("ALTER SYSTEM SET max_wal_senders = %d;", maxSenders+headroom), thenRestart),
		}
	}
	if err != nil {
		return pgsql.FailedCheck(name, s.Server.Explain(err))
	}
	return pgsql.Passed(name, db.User+" can open a replication connection.")
}

// checkDefaultPrivileges warns where a table that an owner creates later could not be copied.
func (s *Source) checkDefaultPrivileges(ctx context.Context, survey *Survey, set *planSet) error {
	const name = "default privileges"
	roots := make([]uint32, len(set.plans))
	for i, p := range set.plans {
		roots[i] = p.root.OID
	}
	var fix *string
	err := s.conn.QueryRow(ctx, `
		SELECT string_agg(format('ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA %s GRANT SELECT ON TABLES TO %I;',
			relowner::regrole, relnamespace::regnamespace, current_user), E'\n')
		FROM (SELECT DISTINCT relowner, relnamespace FROM pg_class WHERE oid = ANY($1) ORDER BY 1, 2) owners
		WHERE NOT pg_has_role(relowner, 'USAGE') AND NOT pg_has_role('pg_read_all_data', 'USAGE') AND NOT EXISTS (
			SELECT FROM pg_default_acl, aclexplode(defaclacl) acl
			WHERE defaclrole = relowner AND defaclnamespace IN (0, relnamespace) AND defaclobjtype = 'r'
				AND privilege_type = 'SELECT' AND CASE grantee WHEN 0 THEN true ELSE pg_has_role(grantee, 'USAGE') END)`,
		roots).Scan(&fix)
	if fix == nil {
		survey.add(pgsql.Passed(name, "Tables that the same owners create later will be readable."))
	} else {
		survey.add(report.Check{
			Name: name, Outcome: report.Warn, Fix: *fix,
			Message: survey.Database.User + " will not be able to read tables that are created later.",
		})
	}
	return err
}
