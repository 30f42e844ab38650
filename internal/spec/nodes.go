package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one input. Values are counted with every alias expanded.
const (
	MaxInputBytes = 4 << 20
	maxNesting    = 20
	maxValues     = 250_000
)

var (
	errTooDeep  = fmt.Errorf("values are nested more than %d deep", maxNesting)
	errTooMany  = fmt.Errorf("there are more than %d values, counting each use of an alias", maxValues)
	errTooLarge = fmt.Errorf("the input is larger than %d MiB, counting each use of an alias", MaxInputBytes>>20)

	// oddSpace finds spaces from web pages and word processors where YAML needs plain ones.
	oddSpace = regexp.MustCompile(`(?m)^ *(?:-|[\w-]+:)? *([\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}])`)
)

// readNodes returns one node for each document that is not empty. A top-level list is a list of documents.
func readNodes(data []byte) ([]*yaml.Node, FieldErrors) {
	if len(data) > MaxInputBytes {
		return nil, FieldErrors{{Message: fmt.Sprintf("the input is larger than %d MiB", MaxInputBytes>>20)}}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return nil, FieldErrors{{Line: lineAt(text, len(text)), Message: "the text is not UTF-8; save the file as UTF-8"}}
	}
	roots, err := jsonNodes(text)
	var found FieldErrors
	if err != nil {
		roots, found = yamlNodes(text)
	}
	var documents []*yaml.Node
	left := budget{values: maxValues, bytes: MaxInputBytes}
	for _, root := range roots {
		switch err := left.spend(root, 0); {
		case err != nil:
			return nil, FieldErrors{{Line: root.Line, Message: err.Error()}}
		case root.Kind == yaml.SequenceNode:
			documents = append(documents, root.Content...)
		case !isNull(root):
			documents = append(documents, root)
		}
	}
	return documents, found
}

// yamlNodes returns the documents before a syntax error too, so that their problems are reported with it.
func yamlNodes(text []byte) ([]*yaml.Node, FieldErrors) {
	if at := oddSpace.FindSubmatchIndex(text); at != nil {
		space := []rune(string(text[at[2]:at[3]]))[0]
		message := fmt.Sprintf("a no-break or other special space (%U) stands where YAML needs a plain one; retype the spaces", space)
		return nil, FieldErrors{{Line: lineAt(text, at[2]), Message: message}}
	}
	var roots []*yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := stream.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return roots, FieldErrors{syntaxProblem(err, text)}
		}
		roots = append(roots, document.Content...)
	}
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// budget is what is left of the limits.
type budget struct{ values, bytes int }

// spend also replaces each alias with its value, so that no later step meets one.
func (b *budget) spend(node *yaml.Node, depth int) error {
	if node.Kind == yaml.AliasNode {
		*node = *node.Alias
	}
	b.values--
	b.bytes -= len(node.Value)
	switch {
	case depth > maxNesting:
		return errTooDeep
	case b.values < 0:
		return errTooMany
	case b.bytes < 0:
		return errTooLarge
	}
	for _, child := range node.Content {
		if err := b.spend(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
