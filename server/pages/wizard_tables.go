package pages

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/server/control"
	"tailrace/web"
)

const tablesPerPage = 50

func tablesStep() wizardStep {
	return wizardStep{
		Step: web.Step{Name: "tables", Title: "Tables", Lead: "What to replicate. Tables and columns made later arrive too, unless a rule keeps them out."},
		read: (*wizardVisit).readTables, view: (*wizardVisit).tablesView, showsCatalog: true,
	}
}

func (v *wizardVisit) sieve() report.Sieve {
	return report.Sieve{Search: v.Entries["search"], Only: v.Entries["only"]}
}

func (v *wizardVisit) readTables() error {
	before := v.sieve()
	for _, name := range []string{"way", "search", "only", "page", "open"} {
		if v.has(name) {
			v.Entries[name] = v.field(name)
		}
	}
	if v.sieve() != before {
		delete(v.Entries, "page")
	}
	for _, list := range v.Job.Source.RuleLists() {
		if v.has(list.Name) {
			*list.Rules = list.Rules.Retyped(v.field(list.Name))
		}
	}
	switch {
	case v.has("future"):
		list, rule, _ := strings.Cut(v.field("future"), " ")
		v.AllowFuture(list, rule)
	case v.has("all"):
		return v.TickAll(v.ctx, v.sieve(), v.field("all") == "on")
	case v.has("pick"):
		return v.readPick(v.field("to"))
	}
	return nil
}

// readPick takes one change to one box or keyless choice. The form does not carry them all, of which there may be thousands.
func (v *wizardVisit) readPick(to string) error {
	var names []string
	if json.Unmarshal([]byte(v.field("pick")), &names) != nil {
		return control.Problem(http.StatusBadRequest, "the form does not say which box changed")
	}
	if to == "on" || to == "off" {
		return v.Tick(v.ctx, names, to == "on")
	}
	return v.ChooseKeyless(names, spec.KeylessChoice(to))
}

func (v *wizardVisit) tablesView() (web.StepView, error) {
	catalog, _, err := v.Preview(v.ctx)
	if err == nil && v.PreselectKeyless(catalog) {
		catalog, _, err = v.Preview(v.ctx)
	}
	if err != nil {
		return web.StepView{Body: web.SourceUnread()}, err
	}
	picker := web.Picker{
		Source: v.Job.Source, Rules: catalog.Rules, Sieve: v.sieve(), ByRules: v.Entries["way"] == "rules", Open: v.Entries["open"],
		Unreadable: catalog.Tables == nil && slices.ContainsFunc(catalog.Rules, isRefused),
	}
	picker.Total, picker.Schemas = catalog.Tallies()
	passed := picker.Sieve.Sift(catalog.Tables)
	page, _ := strconv.Atoi(v.Entries["page"])
	picker.Found, picker.Page = len(passed), max(0, min(page, (len(passed)-1)/tablesPerPage))
	picker.First = picker.Page * tablesPerPage
	picker.Shown = passed[picker.First:min(picker.First+tablesPerPage, len(passed))]
	return web.StepView{Body: web.TablesStep(picker), Unfinished: cmp.Or(ruleMistake(catalog.Rules), picker.Unfinished())}, nil
}

func isRefused(rule report.RuleReading) bool { return rule.Problem != "" }

func ruleMistake(rules []report.RuleReading) string {
	if slices.ContainsFunc(rules, isRefused) {
		return "a rule is marked below: correct it or remove it"
	}
	return ""
}
