package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// plan is the DDL that makes the target ready for one table.
type plan struct {
	site  *site
	state *change.TableState
	name  change.Name
	// table is nil if it has to be created.
	table *existing
	// claim is the job's own, on this very table, if claimed is set.
	claim   claim
	claimed bool

	statements []string
	// retypes come after the statements, and may fail on the rows that are there.
	retypes []retype
	// needsCopy is set if the table's rows cannot be what the checkpoint says.
	needsCopy bool
	fault     *change.Fault
}

type retype struct{ alter, setAside string }

// plan works out a table's DDL. Ahead of a copy, a table that the job created follows the source's types exactly.
func (s *site) plan(state *change.TableState, forCopy bool) (*plan, error) {
	p := &plan{site: s, state: state, name: s.TargetName(state.Shape.Name)}
	p.table = s.tables[p.name]
	p.checkClaim()
	for _, column := range state.Shape.Columns {
		p.checkMoney(column)
	}
	if p.table == nil {
		p.create()
	} else if p.checkAccess() {
		p.adjustColumns(forCopy)
		p.adjustKey()
	}
	if p.fault != nil {
		return nil, p.fault
	}
	return p, nil
}

func (p *plan) add(format string, args ...any) {
	p.statements = append(p.statements, fmt.Sprintf(format, args...))
}

// refuse keeps the first reason, as later ones tend to follow from it.
func (p *plan) refuse(fix, format string, args ...any) {
	if p.fault == nil {
		p.fault = &change.Fault{Cause: fmt.Sprintf(format, args...), Fix: fix}
	}
}

func (p *plan) ident() string { return pgsql.TableIdent(p.name) }
func (p *plan) user() string  { return pgsql.Ident(p.site.db.User) }

func (p *plan) checkClaim() {
	held, exists := p.site.claims[p.name]
	ours := exists && held.Job == p.site.Server.Tag.JobID
	switch {
	case ours && held.Source == p.state.Shape.Name:
		if p.table != nil && p.table.OID == held.Relation {
			p.claim, p.claimed = held, true
		}
	case ours && held.Active && p.site.TargetName(held.Source) == p.name:
		p.refuse("Map their schemas to different ones in target.schemas, or exclude one of them.",
			"%s and %s would both be written to %s.", pgsql.Show(held.Source), pgsql.Show(p.state.Shape.Name), pgsql.Show(p.name))
	case exists && !ours && held.Active:
		p.refuse(fmt.Sprintf("Write to another schema with target.schemas, or delete that job. If it no longer exists: "+
			"DELETE FROM tailrace.checkpoints WHERE job = '%s';", held.Job),
			"The job %s already writes %s, and two jobs may not write one table.", held.JobName, pgsql.Show(p.name))
	}
	p.needsCopy = !p.claimed || !p.claim.Active
	if !exists {
		// Another table of the same survey may map to this name too.
		p.site.claims[p.name] = claim{Job: p.site.Server.Tag.JobID, Source: p.state.Shape.Name, Active: true}
	}
}

func (p *plan) needSchema(schema string) {
	allowed, exists := p.site.schemas[schema]
	switch {
	case schema == pgsql.OwnSchema:
		p.refuse("Choose another one in target.schemas.", "The schema %s is for Tailrace's own bookkeeping.", schema)
	case allowed:
	case exists:
		p.refuse(fmt.Sprintf("GRANT USAGE, CREATE ON SCHEMA %s TO %s;", pgsql.Ident(schema), p.user()),
			"%s may not create tables in the target's schema %s.", p.site.db.User, schema)
	case !p.site.db.CanCreate:
		p.refuse(fmt.Sprintf("CREATE SCHEMA %s AUTHORIZATION %s;", pgsql.Ident(schema), p.user()),
			"The target has no schema %s, and %s may not create it.", schema, p.site.db.User)
	default:
		p.add("CREATE SCHEMA %s", pgsql.Ident(schema))
		p.site.schemas[schema] = true
	}
}

// create leaves the key for after the first copy, when building it is much cheaper.
func (p *plan) create() {
	columns := slices.Concat(p.state.Shape.Columns, p.state.Shape.Computed)
	slices.SortFunc(columns, func(a, b change.Column) int { return cmp.Compare(a.Number, b.Number) })
	p.needSchema(p.name.Schema)
	p.add("CREATE TABLE %s (%s)", p.ident(), joinMapped(columns, func(c change.Column) string {
		if c.NotNull {
			return p.define(c) + " NOT NULL"
		}
		return p.define(c)
	}))
}

func (p *plan) define(c change.Column) string {
	definition := pgsql.Ident(c.Name) + " " + p.spell(c.Type)
	if c.Expression != "" {
		definition += " GENERATED ALWAYS AS (" + c.Expression + ") STORED"
	}
	return definition
}

// addKeySQL is empty if the table needs no key, or has it.
func (p *plan) addKeySQL() string {
	key := p.state.Shape.KeyNames()
	if len(key) == 0 || p.table != nil && p.table.hasKey(key) {
		return ""
	}
	return fmt.Sprintf("ALTER TABLE %s ADD PRIMARY KEY (%s)", p.ident(), pgsql.IdentList("", key))
}

// hasRows refuses rows that the job did not write, unless it was told to overwrite them.
func (p *plan) hasRows(ctx context.Context, conn *pgx.Conn) (hasRows bool, err error) {
	if p.table == nil {
		return false, nil
	}
	if err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+p.table.rows()+")").Scan(&hasRows); err != nil {
		return false, err
	}
	if hasRows && !p.claimed && !p.site.Spec.Overwrite {
		return true, &change.Fault{
			Cause: fmt.Sprintf("The target's table %s is not empty, and this job did not write its rows.", pgsql.Show(p.name)),
			Fix: fmt.Sprintf("TRUNCATE %s; -- or write elsewhere with target.schemas; or set target.overwrite: true, "+
				"to have the rows replaced by the source's.", p.ident()),
		}
	}
	return hasRows, nil
}
