package spec

import (
	"bytes"
	"encoding/json"
	"strings"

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
	// Block text suits PEM, but does not keep every arrangement of spaces and line ends.
	isPEM := strings.HasPrefix(node.Value, "-----")
	if node.Value == "<<" || oddSpace.MatchString(node.Value) || strings.Contains(node.Value, "\n") && !isPEM {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		if node.Kind == yaml.SequenceNode && child.Kind == yaml.MappingNode {
			child.Style = yaml.FlowStyle
		}
		setStyle(child)
	}
}
