package spec

import (
	"regexp"
	"slices"
	"strings"
)

var partNouns = []string{"schema", "table", "column"}

// reading is one way to understand a rule: a part for each level, or one expression over the dotted name.
type reading struct {
	parts []part
	whole *regexp.Regexp
	// spelling is a rule that has this reading and no other.
	spelling string
	// needs counts the leading parts that must name something in the database for this reading to be chosen.
	needs int
	// loose readings split where the rules do not ask for it, as in (a|b).* or shop.*_old.
	loose bool
}

func compileReading(s split, depth int) (reading, error) {
	missing := depth - len(s.parts)
	texts := append(slices.Repeat([]string{"*"}, missing), s.parts...)
	r := reading{parts: make([]part, depth), spelling: spell(texts), loose: s.loose}
	if s.needs > 0 {
		r.needs = missing + s.needs
	}
	for i, text := range texts {
		var err error
		if r.parts[i], err = compilePart(text); err != nil {
			return reading{}, err
		}
	}
	return r, nil
}

// spell brackets a leading * wherever the dot before it could be taken for part of an expression.
func spell(texts []string) string {
	spelled := slices.Clone(texts)
	afterName := false
	for i, text := range texts {
		if afterName && strings.HasPrefix(text, "*") {
			spelled[i] = "(." + text + ")"
		}
		afterName = afterName || text != "*"
	}
	return strings.Join(spelled, ".")
}

// namesTable reports whether a table rule matches the table, or a column rule could match a column of it.
func (r *reading) namesTable(schema, table string, depth int) bool {
	if r.whole != nil {
		return depth == columnDepth || r.whole.MatchString(schema+"."+table)
	}
	return r.parts[1].matches(table) && r.parts[0].matches(schema)
}

// namesColumn reports whether a column rule matches this column of a table that it names.
func (r *reading) namesColumn(schema, table, column string) bool {
	if r.whole != nil {
		return r.whole.MatchString(schema + "." + table + "." + column)
	}
	return r.parts[2].matches(column)
}

func (r *reading) describe(depth int) string {
	if r.whole != nil {
		return "one regular expression over " + strings.Join(partNouns[:depth], ".")
	}
	phrases := make([]string, depth)
	for i := range r.parts {
		phrases[depth-1-i] = r.parts[i].describe(partNouns[i])
	}
	return strings.Join(phrases, " in ")
}
