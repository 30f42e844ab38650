package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"go.yaml.in/yaml/v3"
)

// jsonNodes reads a series of JSON values. The YAML parser cannot: it refuses surrogate pairs, for one.
func jsonNodes(text []byte) ([]*yaml.Node, error) {
	r := jsonReader{text: text, tokens: json.NewDecoder(bytes.NewReader(text)), line: 1}
	r.tokens.UseNumber()
	var roots []*yaml.Node
	for r.tokens.More() {
		root, err := r.value(0)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	if _, err := r.tokens.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the last JSON value")
	}
	return roots, nil
}

type jsonReader struct {
	text         []byte
	tokens       *json.Decoder
	offset, line int
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	if depth > maxNesting {
		return nil, errTooDeep
	}
	token, err := r.tokens.Token()
	if err != nil {
		return nil, err
	}
	end := int(r.tokens.InputOffset())
	r.line += bytes.Count(r.text[r.offset:end], []byte("\n"))
	r.offset = end
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case json.Delim:
		return node, r.fill(node, token, depth)
	case string:
		node.Tag, node.Value = "!!str", token
	case nil:
		node.Tag, node.Value = "!!null", "null"
	default:
		node.Value = fmt.Sprint(token)
	}
	return node, nil
}

func (r *jsonReader) fill(node *yaml.Node, opening json.Delim, depth int) error {
	node.Kind = yaml.SequenceNode
	if opening == '{' {
		node.Kind = yaml.MappingNode
	}
	for r.tokens.More() {
		child, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		node.Content = append(node.Content, child)
	}
	_, err := r.tokens.Token()
	return err
}

// decodeJSON serves the UnmarshalJSON methods, whose input is always one value.
func decodeJSON(data []byte, into any) error {
	roots, err := jsonNodes(data)
	if err != nil {
		return err
	}
	d := newDecoder(nil)
	for _, root := range roots {
		d.decode(root, reflect.ValueOf(into).Elem(), "")
	}
	return d.problems.orNil()
}
