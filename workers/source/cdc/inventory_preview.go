package cdc

import (
	"errors"
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// Preview tries a source's rules, and returns it with their readings fixed. saved is the source of a job that
// exists. The catalog has no tables while a rule cannot be read.
func (v *Inventory) Preview(source spec.Source, saved *spec.Source) (spec.Source, report.Catalog, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	catalog := v.Overview
	resolved, matches, err := source.Resolve(v.names, saved)
	mistakes, _ := errors.AsType[spec.FieldErrors](err)
	catalog.Rules = readRules(source, matches, mistakes)
	c, unreadable := v.chooserFor(resolved)
	if unreadable != nil {
		return source, catalog, nil //nolint:nilerr // The rules have it as their problem.
	}
	unruled, err := v.unruledTables(source.Publication)
	if err != nil {
		return source, catalog, err
	}
	catalog.Tables = slices.Clone(unruled)
	j := judge{chooser: c, schema: v.schema, deciders: decidersOf(matches)}
	for i, root := range v.schema.roots {
		j.table(&catalog.Tables[i], root)
	}
	return resolved, catalog, nil
}

func readRules(source spec.Source, matches []spec.Match, mistakes spec.FieldErrors) (readings []report.RuleReading) {
	matched := make(map[[2]string]spec.Match, len(matches))
	for _, match := range matches {
		matched[[2]string{match.List, match.Rule}] = match
	}
	problems := map[string]string{}
	for _, mistake := range mistakes {
		problems[mistake.Field] = mistake.Message
	}
	for _, list := range source.RuleLists() {
		for i, rule := range *list.Rules {
			match := matched[[2]string{list.Name, rule.Text}]
			readings = append(readings, report.RuleReading{
				List: list.Name, Rule: rule.Text, Future: rule.Future,
				Reading: match.Reading, Matches: len(match.Matches), Problem: problems[list.Field(i)],
			})
		}
	}
	return readings
}
