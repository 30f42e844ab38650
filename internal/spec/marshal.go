package spec

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Marshal writes connections, jobs or Documents as YAML that Parse reads back. It hides no secrets: see Redacted.
func Marshal(docs ...any) ([]byte, error) {
	if len(docs) == 0 {
		return nil, nil
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, doc := range docs {
		node, err := nodeOf(doc)
		if err != nil {
			return nil, err
		}
		if err := encoder.Encode(node); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// nodeOf goes through JSON, so that both formats have the same fields in the same order.
func nodeOf(doc any) (*yaml.Node, error) {
	data, err := json.Marshal(doc)
	if err != nil {
		return nil, err
	}
	roots, err := jsonNodes(data)
	if err != nil {
		return nil, err
	}
	setStyle(roots[0])
	return roots[0], nil
}

func setStyle(node *yaml.Node) {
	if needsQuotes(node.Value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		if node.Kind == yaml.SequenceNode && child.Kind == yaml.MappingNode {
			child.Style = yaml.FlowStyle
		}
		setStyle(child)
	}
}

// needsQuotes leaves block text to PEM: it does not keep every arrangement of invisible characters.
func needsQuotes(value string) bool {
	if strings.HasPrefix(value, "-----BEGIN") {
		value = strings.ReplaceAll(value, "\n", "")
	}
	return value == "<<" || strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) })
}
