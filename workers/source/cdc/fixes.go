package cdc

import (
	"fmt"
	"slices"
	"strings"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const asOwner = "-- As the owner:"

// script joins the lines of a fix, which can be pasted into psql whole: any advice in it is a comment.
func script(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// identitySQL gives an identity to each leaf that lacks one, by its key if that will do.
func (c *chooser) identitySQL(p *plan) string {
	var lines []string
	key := p.root.key()
	for _, leaf := range p.lacking {
		switch {
		case len(key) > 0 && slices.Equal(leaf.PrimaryKey, key):
			lines = append(lines, "ALTER TABLE "+leaf.ident()+" REPLICA IDENTITY DEFAULT;")
		case leaf.canBeFull(c.db.Version):
			lines = append(lines, "ALTER TABLE "+leaf.ident()+" REPLICA IDENTITY FULL;")
		}
	}
	return script(lines...)
}

func (c *chooser) keylessFix(p *plan) string {
	return script(c.identitySQL(p),
		"-- A primary key is cheapest: ALTER TABLE "+p.root.ident()+" ADD PRIMARY KEY (<columns>);",
		"-- Or set source.keyless to insert_only (no updates or deletes arrive), "+
			"full_identity (the source logs whole old rows) or skip.")
}

// canPublishUpdates is false where no replica identity that identitySQL could set would keep the table writable.
func (c *chooser) canPublishUpdates(p *plan) bool {
	return len(p.lacking) == 0 || p.root.canBeFull(c.db.Version)
}

// addTableFix sets an identity first, or it would make the application's updates fail.
func (c *chooser) addTableFix(p *plan, theirs *publication) string {
	if !c.canPublishUpdates(p) {
		return c.keylessFix(p)
	}
	alter := "ALTER PUBLICATION " + pgsql.Ident(theirs.Name)
	lines := []string{asOwner, c.identitySQL(p)}
	if c.db.Version >= version18 && p.root.logsGenerated(len(p.lacking) > 0) {
		lines = append(lines, alter+" SET ("+publishGenerated+");")
	}
	return script(append(lines, alter+" ADD TABLE "+p.from()+";", "-- Or exclude the table.")...)
}

func publishWholeFix(in *publication, table *relation) string {
	return script(asOwner, fmt.Sprintf("ALTER PUBLICATION %s DROP TABLE %s; ALTER PUBLICATION %[1]s ADD TABLE %[2]s;",
		pgsql.Ident(in.Name), pgsql.Rows(table.name(), table.Partitioned)),
		"-- Leave columns out with source.exclude_columns instead.")
}

func (c *chooser) actAsOwnerSQL(leaf *relation) string {
	return fmt.Sprintf("GRANT %s TO %s;", pgsql.Ident(leaf.Owner), pgsql.Ident(c.db.User))
}

// createTheirsSQL is what the owner runs to publish the tables.
func (c *chooser) createTheirsSQL(name string, plans []*plan) string {
	lines := []string{asOwner}
	var tables []string
	for _, p := range plans {
		if c.canPublishUpdates(p) {
			lines, tables = append(lines, c.identitySQL(p)), append(tables, p.from())
		}
	}
	create := "CREATE PUBLICATION " + pgsql.Ident(name)
	if len(tables) > 0 {
		create += " FOR TABLE " + strings.Join(tables, ", ")
	}
	return script(append(lines, create+" "+publicationOptions(allOperations, c.db)+";")...)
}

func (c *chooser) missingPublication(plans []*plan) *change.Fault {
	return &change.Fault{
		Cause: fmt.Sprintf("The source has no publication named %s.", pgsql.Ident(c.Spec.Publication)),
		Fix:   script(c.createTheirsSQL(c.Spec.Publication, plans), "-- Or leave out source.publication, and Tailrace makes its own."),
	}
}
