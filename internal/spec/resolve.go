package spec

import (
	"fmt"
	"slices"
	"strings"
)

// Match says in plain words how one rule was read, and lists what it matched.
type Match struct {
	List, Rule, Reading string
	Matches             []string
}

// Resolve fixes the reading of each new rule against columns, which is every column of the source database.
// Rules that saved already has keep their reading, and may match nothing. The error is FieldErrors; the matches
// are returned with it, so that a preview can show the rules that are fine.
func (s Source) Resolve(columns []ColumnName, saved *Source) (Source, []Match, error) {
	if _, err := s.Selector(); err != nil {
		return s, nil, err
	}
	if saved == nil {
		saved = &Source{}
	}
	r := resolver{catalog: newCatalog(columns)}
	savedLists := saved.ruleLists()
	for i, list := range s.ruleLists() {
		*list.rules = r.resolveList(list, *savedLists[i].rules)
	}
	s.Keyless = r.resolveKeyless(s.Keyless, saved.Keyless)
	return s, r.matches, r.problems.orNil()
}

type resolver struct {
	catalog  *catalog
	matches  []Match
	problems FieldErrors
}

func (r *resolver) resolveList(list ruleList, saved Rules) Rules {
	savedByText := make(map[string]Rule, len(saved))
	for _, rule := range saved {
		savedByText[rule.Text] = rule
	}
	resolved := slices.Clone(*list.rules)
	for i, rule := range resolved {
		old, isSaved := savedByText[rule.Text]
		if isSaved = isSaved && (rule.ReadAs == "" || rule.ReadAs == old.ReadAs); isSaved {
			rule.ReadAs = old.ReadAs
		}
		var err error
		resolved[i], err = r.resolveRule(list, rule, isSaved)
		r.problems.check(list.field(i), err)
	}
	return resolved
}

func (r *resolver) resolveRule(list ruleList, rule Rule, isSaved bool) (Rule, error) {
	if !isSaved && rule.ReadAs == "" {
		var err error
		if rule.ReadAs, err = r.chooseReading(rule, list.depth); err != nil {
			return rule, err
		}
	}
	fixed, err := rule.fixedReading(list.depth)
	if err != nil {
		return rule, err
	}
	match := Match{list.name, rule.Text, fixed.describe(list.depth), r.catalog.matches(fixed, list.depth)}
	r.matches = append(r.matches, match)
	if len(match.Matches) == 0 && !isSaved && !rule.Future {
		return rule, matchesNothing(match)
	}
	return rule, nil
}

// chooseReading returns the value for Rule.ReadAs.
func (r *resolver) chooseReading(rule Rule, depth int) (string, error) {
	all, err := readingsOf(rule.Text, depth)
	if err != nil || len(all) == 1 {
		return "", err
	}
	switch plausible := r.plausibleReadings(all, rule.Future, depth); {
	case len(plausible) > 1:
		return "", ambiguous(rule, plausible, depth)
	case plausible[0].spelling == all[0].spelling:
		return "", nil
	default:
		return plausible[0].spelling, nil
	}
}

// plausibleReadings returns at least one reading. More than one means that only the author can tell.
func (r *resolver) plausibleReadings(all []reading, future bool, depth int) []reading {
	best := max(0, slices.IndexFunc(all, func(c reading) bool { return !c.loose && r.catalog.supports(c) }))
	var plausible []reading
	for i, candidate := range all {
		switch {
		case !future && (i == best || candidate.loose) && len(r.catalog.matches(candidate, depth)) > 0,
			// A schema or table that is missing today may be the very one that a future rule waits for.
			future && (i <= best || candidate.loose && r.catalog.supports(candidate)):
			plausible = append(plausible, candidate)
		}
	}
	if len(plausible) == 0 {
		return all[best : best+1]
	}
	return plausible
}

func ambiguous(rule Rule, readings []reading, depth int) error {
	options := make([]string, len(readings))
	for i, r := range readings {
		options[i] = fmt.Sprintf("%s for %s", showRule(r.spelling), r.describe(depth))
	}
	return fmt.Errorf("rule %s can be read in more than one way; write %s", showRule(rule.Text), strings.Join(options, ", or "))
}

func matchesNothing(m Match) error {
	fix := fmt.Sprintf("correct it, or write {rule: %s, future: true} if that is expected", showRule(m.Rule))
	if m.List == keylessList.name {
		fix = "correct it, or use default for tables that do not exist yet"
	}
	return fmt.Errorf("rule %s matches nothing (read as %s); %s", showRule(m.Rule), m.Reading, fix)
}
