package web

import (
	"fmt"
	"strings"

	"tailrace/internal/report"
)

func (r Review) checks() []report.Check {
	if r.Result == nil {
		return nil
	}
	return r.Result.AllChecks()
}

// sentences say plainly what the plan holds.
func (r Review) sentences(plan *report.Plan) []string {
	var copied, insertOnly, withheld []string
	for _, table := range plan.Tables {
		if table.Copy {
			copied = append(copied, table.Name)
		}
		if table.InsertOnly {
			insertOnly = append(insertOnly, table.Name)
		}
		for _, column := range table.Withheld {
			withheld = append(withheld, table.Name+"."+column)
		}
	}
	said := []string{fmt.Sprintf("Keeps %s of %s mirrored in %s.", plural(len(plan.Tables), "table"), r.Job.Source.Connection, r.Job.Target.Connection)}
	if len(copied) == 0 {
		said = append(said, "Copies no existing rows.")
	}
	say := func(format, noun string, names []string) {
		if len(names) > 0 {
			said = append(said, fmt.Sprintf(format, plural(len(names), noun), someOf(names)))
		}
	}
	say("First copies the rows of %s: %s.", "table", copied)
	say("Withholds %s: %s.", "column", withheld)
	say("Sends only inserts for %s without a key: %s.", "table", insertOnly)
	if limit := r.Job.Source.WALCap(); limit > 0 {
		return append(said, "Lets the source keep at most "+size(limit)+" of WAL for it.")
	}
	return append(said, "Puts no limit on the WAL that the source keeps for it, which can fill the source's disk.")
}

// someOf isolates each name, so that one written right to left cannot reorder the sentence.
func someOf(names []string) string {
	const most = 5
	listed := "\u2068" + strings.Join(names[:min(len(names), most)], "\u2069, \u2068") + "\u2069"
	if len(names) > most {
		listed += " and " + count(int64(len(names)-most)) + " more"
	}
	return listed
}
