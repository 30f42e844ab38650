package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decoder fills documents from nodes by their JSON tags. Unlike the YAML library's, it keeps every scalar as it was
// typed, goes on after a mistake, and never quotes a value.
type decoder struct {
	expand   func(string) (string, error)
	lines    map[string]int
	problems FieldErrors
}

func newDecoder(expand func(string) (string, error)) *decoder {
	return &decoder{expand: expand, lines: map[string]int{}}
}

func (d *decoder) fail(node *yaml.Node, field, format string, args ...any) {
	if len(d.problems) <= maxProblems {
		d.problems = append(d.problems, FieldError{Line: node.Line, Field: field, Message: fmt.Sprintf(format, args...)})
	}
}

// addValidation gives problems their lines, and leaves out those that only follow from an earlier one.
func (d *decoder) addValidation(found FieldErrors) {
	earlier := d.problems
	for _, p := range found {
		follows := slices.ContainsFunc(earlier, func(e FieldError) bool { return strings.HasPrefix(p.Field+".", e.Field+".") })
		if !follows {
			p.Line = d.lineOf(p.Field)
			d.problems = append(d.problems, p)
		}
	}
}

// lineOf gives a missing field the line of the nearest field around it.
func (d *decoder) lineOf(field string) int {
	for d.lines[field] == 0 && field != "" {
		field = field[:max(0, strings.LastIndexAny(field, ".["))]
	}
	return d.lines[field]
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, field string) {
	if d.lines[field] == 0 {
		d.lines[field] = node.Line
	}
	if isSwallowed(node) {
		d.fail(node, field, "YAML gives a value that starts with ! or & a meaning of its own; put it in quotes")
		return
	}
	if isNull(node) {
		return
	}
	switch target := into.Addr().Interface().(type) {
	case *Rules:
		*target = d.rules(node, field)
	case *Keyless:
		*target = d.keyless(node, field)
	case *string:
		*target = d.text(node, field)
	case *bool:
		*target = d.flag(node, field)
	case *map[string]string:
		*target = d.textMap(node, field)
	default:
		d.fields(node, into, field)
	}
}

// isSwallowed spots text, often a password, that YAML took for a tag or an anchor.
func isSwallowed(node *yaml.Node) bool {
	return node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str" || node.Anchor != "" && isNull(node)
}

func (d *decoder) text(node *yaml.Node, field string) string {
	if node.Kind != yaml.ScalarNode {
		d.fail(node, field, "must be text, not a list or a map; put quotes around text that starts with [ or {")
		return ""
	}
	if d.expand == nil {
		return node.Value
	}
	value, err := d.expand(node.Value)
	if err != nil {
		d.fail(node, field, "%s", err)
	}
	return value
}

func (d *decoder) flag(node *yaml.Node, field string) bool {
	switch lowerWord(d.text(node, field)) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	d.fail(node, field, "must be true or false")
	return false
}

func (d *decoder) textMap(node *yaml.Node, field string) map[string]string {
	entries := d.entries(node, field)
	if len(entries) == 0 {
		return nil
	}
	values := make(map[string]string, len(entries))
	for _, e := range entries {
		var value string
		d.decode(e.value, reflect.ValueOf(&value).Elem(), childField(field, e.key.Value))
		values[e.key.Value] = value
	}
	return values
}

func childField(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}
