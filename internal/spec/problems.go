package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxProblems keeps the report on a file that is no document at all readable.
const maxProblems = 100

// FieldError is one mistake in a document. Line is 0 when the document did not come from text.
type FieldError struct {
	Line    int
	Field   string
	Message string
}

func (p FieldError) Error() string {
	text := p.Message
	if p.Field != "" {
		text = p.Field + ": " + text
	}
	if p.Line > 0 {
		text = fmt.Sprintf("line %d: %s", p.Line, text)
	}
	return text
}

// FieldErrors is the error that Parse, Validate and Resolve return: every mistake, one a line.
type FieldErrors []FieldError

func (ps FieldErrors) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

func (ps FieldErrors) orNil() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

func (ps *FieldErrors) add(field, format string, args ...any) {
	*ps = append(*ps, FieldError{Field: field, Message: fmt.Sprintf(format, args...)})
}

func (ps *FieldErrors) check(field string, err error) {
	if err != nil {
		ps.add(field, "%s", err)
	}
}

// choices are the values of one setting: those that work, and those that are known but do not.
type choices struct {
	supported   []string
	unsupported []string
}

// check accepts an omitted value.
func (c choices) check(value string) error {
	switch {
	case value == "" || slices.Contains(c.supported, value):
		return nil
	case slices.Contains(c.unsupported, value):
		return fmt.Errorf("%q is not supported; use %s", value, orList(c.supported))
	}
	return fmt.Errorf("unknown value %q; use %s", value, orList(c.supported))
}

func (c choices) require(value string) error {
	if value == "" {
		return fmt.Errorf("is required; use %s", orList(c.supported))
	}
	return c.check(value)
}

func orList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// nearest returns the known word that is the fewest edits away, and how many that is.
func nearest(word string, known []string) (best string, edits int) {
	word = strings.ToLower(word[:min(len(word), maxIdentifierBytes)])
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(word, candidate); best == "" || distance < edits {
			best, edits = candidate, distance
		}
	}
	return best, edits
}
