package spec

// The names of a source's lists, as in a document.
const (
	IncludeTables  = "include_tables"
	ExcludeTables  = "exclude_tables"
	IncludeColumns = "include_columns"
	ExcludeColumns = "exclude_columns"
)

// RuleList is one of a source's lists, through which it can be changed.
type RuleList struct {
	Name  string
	Rules *Rules
}

// Field is where FieldErrors puts a mistake in one of the list's rules.
func (l RuleList) Field(index int) string { return ruleList{name: l.Name}.field(index) }

// RuleLists returns the source's four lists.
func (s *Source) RuleLists() []RuleList {
	var lists []RuleList
	for _, list := range s.ruleLists() {
		lists = append(lists, RuleList{list.name, list.rules})
	}
	return lists
}

// SchemaRule matches every table of one schema, whatever its name holds.
func SchemaRule(schema string) Rule { return Rule{Text: quote(schema) + ".*"} }

// QualifiedColumn spells a column as Match does, given its table's QualifiedName.
func QualifiedColumn(table, column string) string { return table + "." + showPart(column) }

// Retyped returns the rules in text. Those that were there before keep their marks.
func (rs Rules) Retyped(text string) Rules {
	earlier := make(map[string]Rule, len(rs))
	for _, rule := range rs {
		earlier[rule.Text] = rule
	}
	typed := ParseRules(text)
	for i, rule := range typed {
		if same, ok := earlier[rule.Text]; ok {
			typed[i] = same
		}
	}
	return typed
}
