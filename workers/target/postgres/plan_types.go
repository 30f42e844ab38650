package postgres

import (
	"fmt"
	"slices"
	"strings"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// spell returns a source type's name on the target, and plans to create whatever that needs.
func (p *plan) spell(t *change.Type) string {
	switch {
	case t.Schema == "":
		return t.Native
	case t.Kind == change.Array:
		return p.spell(t.Elem) + "[]"
	case t.Extension != "":
		return pgsql.Ident(p.needExtension(t), t.Name) + t.Modifier
	}
	name := p.site.TargetName(change.Name{Schema: t.Schema, Table: t.Name})
	found := p.site.types.byName[name]
	if found == nil {
		p.createType(t, name)
		return pgsql.TableIdent(name)
	}
	if fitOf(t, found) == misfit {
		p.refuse(fmt.Sprintf("Alter, rename or drop the type %s on the target.", pgsql.TableIdent(name)),
			"The target has a type %s that differs from the source's.", pgsql.Show(name))
	}
	walkAlike(t, found, p.addLabels)
	return pgsql.TableIdent(name)
}

// createType leaves a domain's checks out, as it does a table's: the source has enforced them, and may relax them.
func (p *plan) createType(t *change.Type, name change.Name) {
	object := "TYPE"
	var definition string
	switch t.Kind {
	case change.Enum:
		definition = "ENUM (" + joinMapped(t.Labels, pgsql.Literal) + ")"
	case change.Domain:
		object, definition = "DOMAIN", p.spell(t.Elem)
	case change.Range:
		definition = "RANGE (subtype = " + p.spell(t.Elem) + ")"
	case change.Composite:
		definition = "(" + joinMapped(t.Fields, p.define) + ")"
	case change.Multirange:
		p.spell(t.Elem) // Creating a range creates its multirange.
		return
	default:
		p.refuse(fmt.Sprintf("Create the type %s on the target, or exclude the column.", pgsql.TableIdent(name)),
			"The target lacks the type %s, which Tailrace cannot create.", t.Native)
		return
	}
	p.needSchema(name.Schema)
	p.add("CREATE %s %s AS %s", object, pgsql.TableIdent(name), definition)
	p.site.types.byName[name] = t
}

func joinMapped[T any](items []T, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, ", ")
}

// walkAlike visits the parts of two types for as far as they are built alike.
func walkAlike(source, target *change.Type, visit func(source, target *change.Type)) {
	source, target = source.Base(), target.Base()
	if source.Kind != target.Kind {
		return
	}
	if source.Elem != nil {
		walkAlike(source.Elem, target.Elem, visit)
	}
	for i := range min(len(source.Fields), len(target.Fields)) {
		walkAlike(source.Fields[i].Type, target.Fields[i].Type, visit)
	}
	visit(source, target)
}

// addFields follows a composite type that has grown on the source.
func (p *plan) addFields(source, target *change.Type) {
	if source.Name != target.Name || len(source.Fields) <= len(target.Fields) {
		return
	}
	for _, field := range source.Fields[len(target.Fields):] {
		p.add("ALTER TYPE %s ADD ATTRIBUTE %s", pgsql.Ident(target.Schema, target.Name), p.define(field))
		target.Fields, p.needsCopy = append(target.Fields, field), true
	}
}

// addLabels gives a target's enum the labels that it lacks, in the source's order.
func (p *plan) addLabels(source, target *change.Type) {
	for i, label := range source.Labels {
		if slices.Contains(target.Labels, label) {
			continue
		}
		place := ""
		if i > 0 {
			place = " AFTER " + pgsql.Literal(source.Labels[i-1])
		} else if len(target.Labels) > 0 {
			place = " BEFORE " + pgsql.Literal(target.Labels[0])
		}
		p.add("ALTER TYPE %s ADD VALUE IF NOT EXISTS %s%s", pgsql.Ident(target.Schema, target.Name), pgsql.Literal(label), place)
	}
}

// needExtension returns the schema that has the extension's types.
func (p *plan) needExtension(t *change.Type) string {
	book := &p.site.types
	if schema, installed := book.extensions[t.Extension]; installed {
		return schema
	}
	if !slices.Contains(book.installable, t.Extension) {
		p.refuse(fmt.Sprintf("CREATE EXTENSION %s;", pgsql.Ident(t.Extension)),
			"The target lacks the extension %s, which the type %s needs and only an administrator may install.", t.Extension, t.Name)
	}
	schema := p.site.Spec.SchemaFor(t.Schema)
	p.needSchema(schema)
	p.add("CREATE EXTENSION IF NOT EXISTS %s SCHEMA %s", pgsql.Ident(t.Extension), pgsql.Ident(schema))
	book.extensions[t.Extension] = schema
	return schema
}

// checkMoney refuses to move an amount to where its digits would mean something else.
func (p *plan) checkMoney(column change.Column) {
	column.Type.Walk(func(t *change.Type) {
		if scale := p.site.types.moneyScale; t.Kind == change.Money && t.Scale != scale {
			p.refuse(fmt.Sprintf("ALTER DATABASE %s SET lc_monetary = '<the source's lc_monetary>';", pgsql.Ident(p.site.db.Name)),
				"The money in %s.%s has %d decimal places on the source, but would have %d on the target.",
				pgsql.Show(p.name), column.Name, t.Scale, scale)
		}
	})
}
