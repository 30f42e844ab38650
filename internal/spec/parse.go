package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is one Connection or one Job, and the line on which it starts.
type Document struct {
	Connection *Connection
	Job        *Job
	Line       int
}

// Kind is KindConnection or KindJob.
func (d Document) Kind() string {
	if d.Connection != nil {
		return KindConnection
	}
	return KindJob
}

// Name is unique among the documents of one kind.
func (d Document) Name() string {
	if d.Connection != nil {
		return d.Connection.Name
	}
	return d.Job.Name
}

// MarshalJSON writes the Connection or Job itself.
func (d Document) MarshalJSON() ([]byte, error) {
	if d.Connection != nil {
		return json.Marshal(d.Connection)
	}
	return json.Marshal(d.Job)
}

// Parse reads and validates YAML or JSON documents. Its error is FieldErrors, and never repeats a password.
func Parse(data []byte) ([]Document, error) { return Parser{}.Parse(data) }

// Parser is Parse with access to the machine on which the documents were written. A server uses the zero value.
type Parser struct {
	// Expand rewrites each value after the text has been parsed, so that its result is never read as YAML.
	Expand func(value string) (string, error)
	// ReadFile loads the certificates and keys that a connection's URL names, which then move into its tls.
	ReadFile func(path string) ([]byte, error)
}

// Parse is the package's Parse, with the parser's hooks.
func (p Parser) Parse(data []byte) ([]Document, error) {
	nodes, found := readNodes(data)
	var documents []Document
	firstLines := map[[2]string]int{}
	for _, node := range nodes {
		document, problems := p.parseDocument(node)
		if found = append(found, problems...); len(found) > maxProblems {
			return nil, append(found[:maxProblems], FieldError{Message: "there are more problems; these are the first"})
		}
		if len(problems) > 0 {
			continue
		}
		key := [2]string{document.Kind(), document.Name()}
		if first, repeated := firstLines[key]; repeated {
			found = append(found, FieldError{Line: node.Line, Message: fmt.Sprintf("%s %q is already defined on line %d", key[0], key[1], first)})
		}
		firstLines[key] = node.Line
		documents = append(documents, document)
	}
	if len(found) > 0 {
		slices.SortStableFunc(found, func(a, b FieldError) int { return cmp.Compare(a.Line, b.Line) })
		return nil, found
	}
	return documents, nil
}

func (p Parser) parseDocument(node *yaml.Node) (Document, FieldErrors) {
	d := newDecoder(p.Expand)
	document := Document{Line: node.Line}
	switch kind, line := kindOf(node); kind {
	case "connection":
		c := &Connection{}
		d.decode(node, reflect.ValueOf(c).Elem(), "")
		c.Kind, document.Connection = KindConnection, c
		if err := c.inlineTLSFiles(p.ReadFile); err != nil {
			d.addValidation(FieldErrors{{Field: "url", Message: err.Error()}})
		}
		d.addValidation(c.problems())
	case "job":
		j := &Job{}
		d.decode(node, reflect.ValueOf(j).Elem(), "")
		j.Kind, document.Job = KindJob, j
		j.lowerChoices()
		d.addValidation(j.problems())
	default:
		return document, FieldErrors{{Line: line, Message: badKind(node, kind).Error()}}
	}
	return document, d.problems
}

// kindOf overlooks the letter case of the key, so that the decoder gets to name that mistake.
func kindOf(node *yaml.Node) (kind string, line int) {
	if node.Kind == yaml.MappingNode {
		for _, e := range newDecoder(nil).entries(node, "") {
			if strings.EqualFold(e.key.Value, "kind") {
				return lowerWord(e.value.Value), e.key.Line
			}
		}
	}
	return "", node.Line
}

func badKind(node *yaml.Node, kind string) error {
	switch {
	case node.Kind != yaml.MappingNode:
		return errors.New(`a document is a map of fields, starting with "kind: Connection" or "kind: Job"`)
	case kind == "view":
		return errors.New("kind: View is not supported; use Connection or Job")
	case kind == "":
		return errors.New("kind: is required; use Connection or Job")
	case !plainWord.MatchString(kind):
		return errors.New("kind: unknown value; use Connection or Job")
	}
	return fmt.Errorf("kind: unknown value %q; use Connection or Job", kind)
}
