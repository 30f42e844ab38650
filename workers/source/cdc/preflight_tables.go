package cdc

import (
	"fmt"
	"strings"

	"tailrace/internal/report"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const (
	checkRowSecurity = "row-level security"
	checkReadRight   = "read rights"
)

// passMessages has what each check says when no table fails it, in the order in which they are shown.
var passMessages = [][2]string{
	{checkPublication, "The chosen tables are, or will be, in the publication."},
	{checkOwnership, "The role owns whatever Tailrace has to publish or alter."},
	{checkIdentity, "Each table has a replica identity, or a keyless choice."},
	{checkColumns, "Each table's key is sent."},
	{checkReadRight, "The role can read each table."},
	{checkRowSecurity, "No row-level security hides rows from the role."},
}

func (c *chooser) tableChecks(set *planSet) []report.Check {
	failures := map[string][]report.Check{}
	fail := func(name string, err error) {
		if change.AsFault(err) != nil {
			failures[name] = append(failures[name], pgsql.FailedCheck(name, err))
		}
	}
	for _, p := range set.plans {
		fail(p.check, p.blocked)
		if p.root.RowSecurity {
			fail(checkRowSecurity, p.unreadable)
		} else {
			fail(checkReadRight, p.unreadable)
		}
	}
	if c.ownsPublications() {
		failures[checkOwnership] = c.checkMayPublish(set, failures[checkOwnership])
	}
	var checks []report.Check
	for _, pass := range passMessages {
		if failed := failures[pass[0]]; len(failed) > 0 {
			checks = append(checks, pgsql.Condense(failed)...)
		} else {
			checks = append(checks, pgsql.Passed(pass[0], pass[1]))
		}
	}
	return append(checks, tableWarnings(set)...)
}

func (c *chooser) createsPublications(s *schema) bool {
	return c.ownsPublications() && len(s.publications) == 0
}

// checkMayPublish gathers what the role cannot publish into one finding, as one publication by the owner cures it all.
func (c *chooser) checkMayPublish(set *planSet, unowned []report.Check) []report.Check {
	var causes, grants []string
	if c.createsPublications(set.schema) && !c.db.CanCreate {
		causes = append(causes, fmt.Sprintf("%s may not create a publication in %s.", c.db.User, c.db.Name))
		grants = append(grants, fmt.Sprintf("GRANT CREATE ON DATABASE %s TO %s;", pgsql.Ident(c.db.Name), pgsql.Ident(c.db.User)))
	}
	for _, check := range pgsql.Condense(unowned) {
		causes = append(causes, check.Message)
	}
	if len(causes) == 0 {
		return nil
	}
	fix := script(grants...)
	if len(unowned) > 0 {
		fix = script(c.createTheirsSQL("tailrace", set.plans), "-- Then set source.publication to tailrace.",
			"-- Or let Tailrace make its own, by granting its role the owner's.")
	}
	return []report.Check{{Name: checkOwnership, Outcome: report.Fail, Message: strings.Join(causes, " "), Fix: fix}}
}

// tableWarnings names what will not be kept current, or only at a cost.
func tableWarnings(set *planSet) []report.Check {
	var insertOnly, wholeRow, underivable, unlogged, setLogged []string
	for _, p := range set.plans {
		if p.shape.InsertOnly {
			insertOnly = append(insertOnly, p.root.show())
		} else if len(p.shape.Key) == 0 && change.AsFault(p.blocked) == nil {
			wholeRow = append(wholeRow, p.root.show())
		}
		for _, column := range p.underivable {
			underivable = append(underivable, p.root.show()+"."+column)
		}
	}
	for _, r := range set.unlogged {
		unlogged, setLogged = append(unlogged, r.show()), append(setLogged, "ALTER TABLE "+r.ident()+" SET LOGGED;")
	}
	var checks []report.Check
	warn := func(name string, subjects []string, message, fix string) {
		if len(subjects) > 0 {
			message = fmt.Sprintf("%s: %s.", message, strings.Join(subjects, ", "))
			checks = append(checks, report.Check{Name: name, Outcome: report.Warn, Message: message, Fix: fix})
		}
	}
	warn("insert-only tables", insertOnly, "These tables get no updates or deletes, so they can diverge",
		"Give each a primary key, or choose keyless: full_identity.")
	warn("keyless tables", wholeRow, "Each batch of updates or deletes scans the whole target table for these",
		"Give each a primary key.")
	warn("generated columns", underivable, "These generated columns are left out, as they need an excluded column, "+
		"or a function or type of the source's own", "Add them to the target by hand if you need them.")
	warn("unlogged tables", unlogged, "These tables are left out, as their changes are not in the WAL", script(setLogged...))
	if len(set.plans) == 0 {
		checks = append(checks, report.Check{
			Name: "tables", Outcome: report.Warn, Message: "The job has no table yet. It will take up those that come to match.",
		})
	}
	return checks
}
