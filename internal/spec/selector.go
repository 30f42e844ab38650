package spec

import (
	"slices"
	"strings"
)

// Selector applies a source's rules. It is safe for concurrent use.
type Selector struct {
	includeTables, excludeTables   ruleSet
	includeColumns, excludeColumns ruleSet
	keyless                        []keylessRule
	keylessDefault                 KeylessChoice
}

// Selector compiles the rules of a source that has been through Resolve. Without that, name.* is taken to name a
// schema or table wherever it could.
func (s Source) Selector() (*Selector, error) {
	var found FieldErrors
	selector := s.compile(&found)
	if len(found) > 0 {
		return nil, found
	}
	return selector, nil
}

func (s Source) compile(found *FieldErrors) *Selector {
	lists := s.ruleLists()
	return &Selector{
		includeTables:  lists[0].compile(found),
		excludeTables:  lists[1].compile(found),
		includeColumns: lists[2].compile(found),
		excludeColumns: lists[3].compile(found),
		keyless:        s.Keyless.compile(found),
		keylessDefault: s.Keyless.Default,
	}
}

// Table reports whether the table is chosen. Without include rules, all are that no rule excludes.
func (s *Selector) Table(schema, table string) bool {
	included := s.includeTables.isEmpty() || s.includeTables.namesTable(schema, table)
	return included && !s.TableExcluded(schema, table)
}

// TableExcluded reports whether an exclude_tables rule matches.
func (s *Selector) TableExcluded(schema, table string) bool {
	return s.excludeTables.namesTable(schema, table)
}

// Column reports whether the column is sent, given that its table is chosen.
func (s *Selector) Column(schema, table, column string) bool {
	if s.excludeColumns.namesColumn(schema, table, column) {
		return false
	}
	return !s.includeColumns.namesTable(schema, table) || s.includeColumns.namesColumn(schema, table, column)
}

// Keyless returns the choice for a table that has no usable replica identity, or "" if nobody has made one.
func (s *Selector) Keyless(schema, table string) KeylessChoice {
	for i := range s.keyless {
		if rule := &s.keyless[i]; rule.namesTable(schema, table, tableDepth) {
			return rule.choice
		}
	}
	return s.keylessDefault
}

// ruleSet is a compiled list. Rules that give one table name are looked up, so thousands of them cost little.
type ruleSet struct {
	depth    int
	byTable  map[string][]*reading
	patterns []*reading
}

func (l ruleList) compile(found *FieldErrors) ruleSet {
	set := ruleSet{depth: l.depth, byTable: map[string][]*reading{}}
	for i, rule := range *l.rules {
		r, err := rule.fixedReading(l.depth)
		found.check(l.field(i), err)
		if name, ok := r.oneTableName(); ok {
			set.byTable[name] = append(set.byTable[name], &r)
		} else {
			set.patterns = append(set.patterns, &r)
		}
	}
	return set
}

func (s ruleSet) isEmpty() bool { return len(s.byTable) == 0 && len(s.patterns) == 0 }

func (s ruleSet) namesTable(schema, table string) bool {
	return s.contains(table, func(r *reading) bool { return r.namesTable(schema, table, s.depth) })
}

func (s ruleSet) namesColumn(schema, table, column string) bool {
	return s.contains(table, func(r *reading) bool {
		return r.namesTable(schema, table, s.depth) && r.namesColumn(schema, table, column)
	})
}

func (s ruleSet) contains(table string, matches func(*reading) bool) bool {
	return slices.ContainsFunc(s.patterns, matches) ||
		len(s.byTable) > 0 && slices.ContainsFunc(s.byTable[foldCase(table)], matches)
}

// oneTableName returns the table's name with its case folded, unless the reading has a pattern there.
func (r *reading) oneTableName() (string, bool) {
	if r.parts == nil || r.parts[1].kind < bareName {
		return "", false
	}
	return foldCase(r.parts[1].name), true
}

// foldCase goes through upper case, since some letters, such as sigma, have two lower-case forms.
func foldCase(name string) string { return strings.ToLower(strings.ToUpper(name)) }
