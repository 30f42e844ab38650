package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tailrace/internal/report"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const (
	checkRights = "target rights"
	checkTables = "target tables"
)

// Peek connects without changing anything, checks the server, and reads the job's checkpoint if it has one.
func (t *Target) Peek(ctx context.Context) (change.Checkpoint, []report.Check) {
	if err := t.connect(ctx); err != nil {
		return change.Checkpoint{}, []report.Check{pgsql.FailedCheck("target server", t.Server.Explain(err))}
	}
	checks := t.Server.CheckServer(ctx, t.conn, t.db)
	if (report.Plan{Checks: checks}).Failed() {
		return change.Checkpoint{}, checks
	}
	checkpoint, err := t.peekCheckpoint(ctx)
	if err != nil {
		return checkpoint, append(checks, pgsql.FailedCheck(checkRights, t.Server.Explain(err)))
	}
	return checkpoint, append(checks, pgsql.Passed(checkRights, t.db.User+" can keep its checkpoint in the schema tailrace."))
}

func (t *Target) peekCheckpoint(ctx context.Context) (change.Checkpoint, error) {
	exists, allowed, err := pgsql.SchemaAccess(ctx, t.conn, pgsql.OwnSchema)
	if err != nil {
		return change.Checkpoint{}, err
	}
	var tables, writable int
	if err := t.conn.QueryRow(ctx, `
		SELECT count(*), count(*) FILTER (WHERE has_table_privilege(oid, 'UPDATE')) FROM pg_class
		WHERE relnamespace = to_regnamespace('tailrace') AND relname IN ('checkpoints', 'table_states', 'claims')`).
		Scan(&tables, &writable); err != nil {
		return change.Checkpoint{}, err
	}
	if !allowed || writable < tables {
		fix := "GRANT CREATE ON DATABASE " + pgsql.Ident(t.db.Name) + " TO %[1]s; -- or only: CREATE SCHEMA tailrace AUTHORIZATION %[1]s;"
		if exists {
			fix = "GRANT USAGE, CREATE ON SCHEMA tailrace TO %[1]s; GRANT ALL ON ALL TABLES IN SCHEMA tailrace TO %[1]s;"
		}
		return change.Checkpoint{}, &change.Fault{
			Cause: t.db.User + " may not keep the job's checkpoint in the target's schema tailrace.",
			Fix:   strings.ReplaceAll(fix, "%[1]s", pgsql.Ident(t.db.User)),
		}
	}
	if tables == 0 {
		return change.Checkpoint{}, nil
	}
	return t.readCheckpoint(ctx)
}

// Preflight checks the tables after Peek, and returns the DDL that they would need.
func (t *Target) Preflight(ctx context.Context, states []*change.TableState) (checks []report.Check, ddl []string) {
	if t.db.ReadOnly {
		return []report.Check{t.Server.ReadOnlyCheck(t.db, "the job has to write there")}, nil
	}
	site, err := t.surveySite(ctx, t.conn, states)
	if err != nil {
		return []report.Check{pgsql.FailedCheck(checkTables, t.Server.Explain(err))}, nil
	}
	var active []string
	for _, state := range states {
		p, err := site.plan(state, state.Phase == change.Copying)
		if err == nil && !p.claimed {
			_, err = p.hasRows(ctx, t.conn)
		}
		if err != nil {
			checks = append(checks, pgsql.FailedCheck(checkTables, t.Server.Explain(err)))
			continue
		}
		ddl = append(ddl, p.allDDL()...)
		active = append(active, p.activeRules()...)
	}
	if len(checks) == 0 {
		checks = append(checks, pgsql.Passed(checkTables, "Each table can be created, or written as it is."))
	}
	return append(pgsql.Condense(checks), t.checkTriggers(active)...), ddl
}

func (p *plan) allDDL() []string {
	ddl := slices.Clone(p.statements)
	for _, r := range p.retypes {
		ddl = append(ddl, r.alter)
	}
	if addKey := p.addKeySQL(); addKey != "" {
		ddl = append(ddl, addKey)
	}
	return ddl
}

// activeRules names the table's triggers and foreign keys.
func (p *plan) activeRules() []string {
	if p.table == nil {
		return nil
	}
	var rules []string
	for _, trigger := range p.table.Triggers {
		rules = append(rules, fmt.Sprintf("the trigger %s on %s", trigger, pgsql.Show(p.name)))
	}
	if p.table.ForeignKeys {
		rules = append(rules, "foreign keys of "+pgsql.Show(p.name))
	}
	return rules
}

func (t *Target) checkTriggers(rules []string) []report.Check {
	const name = "target triggers"
	if len(rules) == 0 {
		return nil
	}
	list := strings.Join(rules, ", ")
	if t.skipsTriggers {
		return []report.Check{pgsql.Passed(name, "These will not act on replicated rows, so nothing cascades into "+
			"tables that only the target has: "+list+".")}
	}
	return []report.Check{{
		Name: name, Outcome: report.Warn,
		Message: "These will act on replicated rows a second time, and the rows will be written one by one: " + list + ".",
		Fix:     fmt.Sprintf("GRANT SET ON PARAMETER session_replication_role TO %s; -- on PostgreSQL 15 and later", pgsql.Ident(t.db.User)),
	}}
}
