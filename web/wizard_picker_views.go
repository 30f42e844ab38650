package web

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// Picker is the content of the tables step.
type Picker struct {
	Source  spec.Source
	Rules   []report.RuleReading
	ByRules bool
	// Unreadable is set while a mistake in a rule keeps the tables from being judged.
	Unreadable bool
	Total      report.Tally
	Schemas    map[string]*report.Tally

	Sieve report.Sieve
	// Shown is one Page of the Found tables that pass the sieve, from the one at First.
	Shown              []*report.CatalogTable
	Found, Page, First int
	// Open is the id of the table whose columns are shown.
	Open string
}

// Unfinished says what keeps these tables from making a job.
func (p Picker) Unfinished() string {
	switch {
	case p.Total.Blocked > 0:
		return plural(p.Total.Blocked, "chosen table") + " cannot be replicated yet: show the flagged ones, and mend them or leave them out"
	case p.Total.Replicated == 0 && p.Total.Tables > 0 && !slices.ContainsFunc(p.Source.IncludeTables, func(r spec.Rule) bool { return r.Future }):
		return "choose at least one table"
	}
	return ""
}

const maxReadings = 8

var ruleFields = []struct{ list, label, example, empty string }{
	{spec.IncludeTables, "Include tables", "shop.*", "Empty means every table."},
	{spec.ExcludeTables, "Exclude tables", "shop.tmp_.*", "An exclusion beats an inclusion."},
	{spec.IncludeColumns, "Include only these columns", "shop.users.(id|name)", "Applies to the tables that it names."},
	{spec.ExcludeColumns, "Exclude columns", "shop.*.(.*_pii)", "They never leave Tailrace, even if renamed."},
}

var sieveChoices = [][2]string{
	{"", "All tables"}, {report.OnlyChosen, "Chosen"}, {report.OnlyLeftOut, "Left out"}, {report.OnlyFlagged, "Flagged"},
}

var keylessChoices = []struct {
	choice spec.KeylessChoice
	label  string
}{
	{spec.InsertOnly, "Insert only: no updates or deletes"},
	{spec.FullIdentity, "Every change: set REPLICA IDENTITY FULL"},
	{spec.Skip, "Skip"},
}

func (p Picker) ruleText(list string) string {
	var text strings.Builder
	for _, rule := range p.Rules {
		if rule.List == list {
			text.WriteString(rule.Rule + "\n")
		}
	}
	return text.String()
}

// readings has the refused rules of the lists first, so that a long list cannot hide them.
func (p Picker) readings(list string) (refused, fine []report.RuleReading) {
	for _, rule := range p.Rules {
		switch {
		case list != "" && rule.List != list:
		case rule.Problem != "":
			refused = append(refused, rule)
		default:
			fine = append(fine, rule)
		}
	}
	return refused, fine
}

func (p Picker) summary() string {
	parts := []string{size(p.Total.Bytes)}
	if p.Total.ColumnsWithheld > 0 {
		parts = append(parts, plural(p.Total.ColumnsWithheld, "column")+" withheld")
	}
	if p.Total.Keyless > 0 {
		parts = append(parts, count(int64(p.Total.Keyless))+" without a key")
	}
	return strings.Join(parts, " · ")
}

func chosenOf(tally *report.Tally) string {
	return count(int64(tally.Replicated)) + " of " + plural(tally.Tables, "table")
}

func matchCount(rule report.RuleReading) string {
	if rule.List == spec.IncludeTables || rule.List == spec.ExcludeTables {
		return plural(rule.Matches, "table")
	}
	return plural(rule.Matches, "column")
}

func withheldColumns(table *report.CatalogTable) (withheld []report.CatalogColumn) {
	for _, column := range table.Columns {
		if !column.Chosen {
			withheld = append(withheld, column)
		}
	}
	return withheld
}

// pickOf names a schema, a table or a column to the server.
func pickOf(names ...string) string {
	pick, _ := json.Marshal(append([]string{}, names...)) // strings always encode
	return string(pick)
}

// pickID keeps an element, and so the focus, with its table while the list around it changes.
func pickID(names ...string) string {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%q", names)
	return fmt.Sprintf("pick-%x", hash.Sum64())
}
