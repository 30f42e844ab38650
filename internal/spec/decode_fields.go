package spec

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	plainWord = regexp.MustCompile(`^[\w -]{1,40}$`)

	// unsupportedFields belong to kinds of source, target and policy that Tailrace does not have.
	unsupportedFields = []string{
		"evolution.overrides",
		"source.topics", "source.format", "source.start", "source.path", "source.interval", "source.queue",
		"source.incrementing", "source.timestamp",
		"target.topic", "target.topic_prefix", "target.format", "target.table", "target.key", "target.columns",
	}
)

type entry struct{ key, value *yaml.Node }

// entries lists a map's own entries, and then those that it merges in with << and does not override.
func (d *decoder) entries(node *yaml.Node, field string) []entry {
	if node.Kind != yaml.MappingNode {
		d.fail(node, field, "must be a map of names to values; check the indentation, and the space after each colon")
		return nil
	}
	var own, merged []entry
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Tag == "!!merge":
			for _, other := range itemsOf(value) {
				merged = append(merged, d.entries(other, field)...)
			}
		case seen[key.Value] > 0:
			d.fail(key, childField(field, key.Value), "is already set on line %d%s", seen[key.Value], separatorHint(field, key))
		default:
			seen[key.Value] = key.Line
			own = append(own, entry{key, value})
		}
	}
	for _, e := range merged {
		if seen[e.key.Value] == 0 {
			seen[e.key.Value] = e.key.Line
			own = append(own, e)
		}
	}
	return own
}

func separatorHint(field string, key *yaml.Node) string {
	if field == "" && key.Value == "kind" {
		return "; separate documents with a line of ---"
	}
	return ""
}

// itemsOf takes a single value as a list of one.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// fields fills a struct, or a pointer to one.
func (d *decoder) fields(node *yaml.Node, into reflect.Value, field string) {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	known := fieldNames(into.Type())
	for _, e := range d.entries(node, field) {
		child := childField(field, e.key.Value)
		switch index := slices.Index(known, e.key.Value); {
		case index >= 0 && isCommentedOut(e):
			d.fail(e.key, child, "YAML reads a value that starts with # as a comment; put it in quotes")
		case index >= 0:
			d.lines[child] = e.key.Line
			d.decode(e.value, into.Field(index), child)
		case slices.Contains(unsupportedFields, child):
			d.fail(e.key, child, "is not supported")
		default:
			d.unknownField(e, field, known)
		}
	}
}

func isCommentedOut(e entry) bool {
	comment := e.key.LineComment + e.value.LineComment
	return e.key.Value == "password" && isNull(e.value) && len(comment) > 1 && comment[1] != ' '
}

// unknownField names the key only if it looks like one: in {password: a,b}, the key b is half a password.
func (d *decoder) unknownField(e entry, parent string, known []string) {
	closest, edits := nearest(e.key.Value, known)
	if !plainWord.MatchString(e.key.Value) || isNull(e.value) && edits > 2 {
		d.fail(e.key, childField(parent, "?"), "unknown field; put a space after each colon, and quotes around a value that holds a comma")
		return
	}
	d.fail(e.key, childField(parent, e.key.Value), "unknown field; the nearest known field is %q", closest)
}

func fieldNames(structure reflect.Type) []string {
	names := make([]string, structure.NumField())
	for i := range names {
		names[i], _, _ = strings.Cut(structure.Field(i).Tag.Get("json"), ",")
	}
	return names
}
