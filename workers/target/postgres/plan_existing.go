package postgres

import (
	"fmt"
	"slices"
	"strings"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

func (p *plan) checkAccess() bool {
	switch shown := pgsql.Show(p.name); {
	case p.table.Kind != "r" && p.table.Kind != "p":
		p.refuse("Rename it, or write elsewhere with target.schemas.", "The target's %s is not a table.", shown)
	case !p.table.Writable:
		p.refuse(fmt.Sprintf("GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %[2]s;",
			pgsql.Ident(p.name.Schema), p.user(), p.ident()), "%s may not write the target's table %s.", p.site.db.User, shown)
	case p.table.RowSecurity:
		p.refuse(fmt.Sprintf("ALTER ROLE %s BYPASSRLS;", p.user()), "Row-level security on the target's %s would hide rows.", shown)
	case len(p.table.Unlogged) > 0:
		p.refuse("ALTER TABLE "+strings.Join(p.table.Unlogged, " SET LOGGED; ALTER TABLE ")+" SET LOGGED;",
			"The target's table %s is unlogged, so a crash would lose rows that the source no longer keeps changes for.", shown)
	}
	return p.fault == nil
}

// alter plans a change to an existing table, or asks its owner for it.
func (p *plan) alter(format string, args ...any) {
	statement := "ALTER TABLE " + p.ident() + " " + fmt.Sprintf(format, args...)
	if !p.table.Owned {
		p.refuse(statement+"; -- as "+p.table.Owner,
			"The target's table %s has to change, and %s does not own it.", pgsql.Show(p.name), p.site.db.User)
	}
	p.statements = append(p.statements, statement)
}

func (p *plan) adjustColumns(forCopy bool) {
	wanted := slices.Concat(p.state.Shape.Columns, p.state.Shape.Computed)
	for _, column := range wanted {
		if found := p.table.column(column.Name); found != nil {
			p.adjustColumn(column, found, forCopy)
		} else {
			p.alter("ADD COLUMN %s", p.define(column))
			p.needsCopy = true
		}
	}
	for _, found := range p.table.columns {
		isWanted := slices.ContainsFunc(wanted, func(c change.Column) bool { return c.Name == found.Name })
		if !isWanted && found.NotNull && !found.HasDefault {
			p.relax(found.Name)
		}
	}
}

// relax lets rows do without a column that the source has dropped, or that the job excludes.
func (p *plan) relax(column string) {
	if !p.claimed {
		p.refuse(fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL;", p.ident(), pgsql.Ident(column)),
			"The target's column %s.%s needs a value, and the job has none for it.", pgsql.Show(p.name), column)
	}
	p.alter("ALTER COLUMN %s DROP NOT NULL", pgsql.Ident(column))
}

func (p *plan) adjustColumn(column change.Column, found *existingColumn, forCopy bool) {
	name, follows := pgsql.Ident(column.Name), p.claim.Created
	if follows && found.NotNull && !column.NotNull {
		p.relax(column.Name)
	}
	if follows {
		walkAlike(column.Type, found.typ, p.addFields)
	}
	switch fit := fitOf(column.Type, found.typ); {
	case follows && (column.Expression == "") != (found.Expression == ""),
		follows && forCopy && column.Expression != found.Expression:
		p.regenerate(column)
	case (column.Expression == "") != (found.Expression == ""):
		p.refuse(fmt.Sprintf("ALTER TABLE %s DROP COLUMN %s; -- Tailrace then adds it as the source has it.", p.ident(), name),
			"The column %s.%s is generated on only one side.", pgsql.Show(p.name), column.Name)
	case fit == identical, fit == holds && (!follows || !forCopy):
		walkAlike(column.Type, found.typ, p.addLabels)
	case follows:
		p.retype(column)
	default:
		p.refuse(fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING %[2]s::text::%[3]s;", p.ident(), name, p.spell(column.Type)),
			"The target's column %s.%s is %s, which cannot hold every %s unchanged.",
			pgsql.Show(p.name), column.Name, found.typ.Native, column.Type.Native)
	}
}

func (p *plan) regenerate(column change.Column) {
	p.needsCopy = true
	if column.Expression == "" {
		p.alter("ALTER COLUMN %s DROP EXPRESSION", pgsql.Ident(column.Name))
		return
	}
	p.alter("DROP COLUMN %s, ADD COLUMN %s", pgsql.Ident(column.Name), p.define(column))
}

// retype keeps the old column under another name if its values do not convert. The copy then fills the new one.
func (p *plan) retype(column change.Column) {
	p.needsCopy = true
	aside := ""
	for n := 1; aside == "" || p.table.column(aside) != nil; n++ {
		const room = 50
		aside = fmt.Sprintf("%s_old%d", strings.ToValidUTF8(column.Name[:min(len(column.Name), room)], ""), n)
	}
	name := pgsql.Ident(column.Name)
	p.retypes = append(p.retypes, retype{
		alter:    fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING %[2]s::text::%[3]s", p.ident(), name, p.spell(column.Type)),
		setAside: fmt.Sprintf("ALTER TABLE %s RENAME COLUMN %s TO %s", p.ident(), name, pgsql.Ident(aside)),
	})
}

func (p *plan) adjustKey() {
	key := p.state.Shape.KeyNames()
	if !p.claim.Created {
		if addKey := p.addKeySQL(); addKey != "" {
			p.refuse(addKey+"; -- or add a unique index on those columns.",
				"The target's table %s has no unique index on the key (%s).", pgsql.Show(p.name), strings.Join(key, ", "))
		}
		return
	}
	p.needsCopy = p.needsCopy || p.addKeySQL() != ""
	for _, index := range p.table.Uniques {
		if index.Primary && !index.covers(key) {
			// The old key goes first, as its columns cannot be relaxed under it.
			p.statements = slices.Insert(p.statements, 0,
				fmt.Sprintf("ALTER TABLE %s DROP CONSTRAINT %s", p.ident(), pgsql.Ident(index.Constraint)))
			p.needsCopy = true
		}
	}
}
