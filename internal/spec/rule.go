package spec

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Rule picks tables or columns by name. In a document it is text, or a map when it has more to say.
type Rule struct {
	Text string `json:"rule"`
	// Future allows a rule that matches nothing yet.
	Future bool `json:"future,omitempty"`
	// ReadAs spells out the reading that Resolve fixed. It is empty when that is the rule's first reading.
	ReadAs string `json:"read_as,omitempty"`
}

// Rules is one of a source's include or exclude lists.
type Rules []Rule

// ParseRules splits text at commas and line ends that are outside brackets and quotes.
func ParseRules(text string) Rules {
	var rules Rules
	separators, _ := topLevel(text, ",\n")
	for _, piece := range cutAt(text, separators) {
		if piece != "" {
			rules = append(rules, Rule{Text: piece})
		}
	}
	return rules
}

// ExactRule matches one table (schema, table) or one column (schema, table, column), whatever its name holds.
func ExactRule(names ...string) Rule {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = quote(name)
	}
	return Rule{Text: strings.Join(parts, ".")}
}

// MarshalJSON writes the shortest form that keeps the rule's meaning.
func (r Rule) MarshalJSON() ([]byte, error) {
	if !r.Future && r.ReadAs == "" {
		return json.Marshal(r.Text)
	}
	type fields Rule
	return json.Marshal(fields(r))
}

// UnmarshalJSON takes the same forms as Parse.
func (rs *Rules) UnmarshalJSON(data []byte) error { return decodeJSON(data, rs) }

// fixedReading is the reading that the rule has without a look at the database.
func (r Rule) fixedReading(depth int) (reading, error) {
	all, err := readingsOf(r.Text, depth)
	if err != nil {
		return reading{}, fmt.Errorf("rule %s: %w", showRule(r.Text), err)
	}
	if r.ReadAs == "" {
		return all[0], nil
	}
	at := slices.IndexFunc(all, func(candidate reading) bool { return candidate.spelling == r.ReadAs })
	if at < 0 {
		return reading{}, fmt.Errorf("rule %s cannot be read as %s; remove read_as", showRule(r.Text), showRule(r.ReadAs))
	}
	return all[at], nil
}

// showRule avoids %q, which would double the backslashes and escape the quotes that rules are made of.
func showRule(text string) string { return "'" + text + "'" }

// How many parts a full name has.
const (
	tableDepth  = 2
	columnDepth = 3
)

// ruleList is one of a source's four lists.
type ruleList struct {
	name  string
	depth int
	rules *Rules
}

func (s *Source) ruleLists() []ruleList {
	return []ruleList{
		{"include_tables", tableDepth, &s.IncludeTables},
		{"exclude_tables", tableDepth, &s.ExcludeTables},
		{"include_columns", columnDepth, &s.IncludeColumns},
		{"exclude_columns", columnDepth, &s.ExcludeColumns},
	}
}

func (l ruleList) field(index int) string { return itemField("source."+l.name, index) }

func itemField(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }
