package spec

import (
	"reflect"

	"go.yaml.in/yaml/v3"
)

// rules takes text, or a list whose items are text or maps. Any text may hold several rules.
func (d *decoder) rules(node *yaml.Node, field string) Rules {
	var rules Rules
	for _, item := range itemsOf(node) {
		var written Rule
		into := reflect.ValueOf(&written.Text)
		if item.Kind == yaml.MappingNode {
			into = reflect.ValueOf(&written)
		}
		d.decode(item, into.Elem(), itemField(field, len(rules)))
		parsed := ParseRules(written.Text)
		if len(parsed) == 0 {
			// Kept for validation to refuse: dropping it could turn an include list into "everything".
			parsed = Rules{{}}
		}
		for _, rule := range parsed {
			d.lines[itemField(field, len(rules))] = item.Line
			written.Text = rule.Text
			rules = append(rules, written)
		}
	}
	return rules
}

func (d *decoder) keyless(node *yaml.Node, field string) Keyless {
	if node.Kind == yaml.ScalarNode {
		return Keyless{Default: KeylessChoice(lowerWord(d.text(node, field)))}
	}
	var k Keyless
	for rule, value := range d.textMap(node, field) {
		choice := KeylessChoice(lowerWord(value))
		if rule == keylessDefaultKey {
			k.Default = choice
			continue
		}
		if k.Tables == nil {
			k.Tables = map[string]KeylessChoice{}
		}
		k.Tables[rule] = choice
	}
	return k
}
