package control

import (
	"maps"
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// ChooseKeyless says what becomes of one keyless table, or with no names, of all that have no choice of their own.
func (w *Wizard) ChooseKeyless(names []string, choice spec.KeylessChoice) error {
	keyless := spec.Keyless{Default: w.Job.Source.Keyless.Default, Tables: map[string]spec.KeylessChoice{}}
	maps.Copy(keyless.Tables, w.Job.Source.Keyless.Tables)
	if len(names) == 0 {
		keyless.Default = choice
	} else {
		keyless.Tables[spec.ExactRule(names...).Text] = choice
	}
	if _, err := (spec.Source{Keyless: keyless}).Selector(); err != nil {
		return invalid("%v", err)
	}
	w.Job.Source.Keyless = keyless
	return nil
}

// PreselectKeyless chooses insert only if a chosen table has no key and no choice, and reports whether it did.
func (w *Wizard) PreselectKeyless(catalog report.Catalog) bool {
	undecided := slices.ContainsFunc(catalog.Tables, func(t report.CatalogTable) bool { return t.Chosen && t.Keyless && t.KeylessChoice == "" })
	if undecided {
		w.Job.Source.Keyless.Default = spec.InsertOnly
	}
	return undecided
}

// AllowFuture lets a rule stand although it matches nothing yet.
func (w *Wizard) AllowFuture(list, text string) {
	for _, l := range w.Job.Source.RuleLists() {
		if i := slices.IndexFunc(*l.Rules, func(rule spec.Rule) bool { return rule.Text == text }); l.Name == list && i >= 0 {
			(*l.Rules)[i].Future = true
		}
	}
}
