package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxRuleBytes = 1000
	// maxStarDots bounds the readings of one rule. Later occurrences of .* are always part of an expression.
	maxStarDots = 6
)

// split is a rule cut into parts, before they are compiled. The fields mean what they do in reading.
type split struct {
	parts []string
	needs int
	loose bool
}

// readingsOf lists the ways to read a rule, the most split first. Loose readings come after all others.
func readingsOf(text string, depth int) ([]reading, error) {
	if exact, ok := exactSplit(text, depth); ok {
		return compileSplits([]split{exact}, depth)
	}
	if err := checkRuleText(text); err != nil {
		return nil, err
	}
	if isWholeExpression(text) {
		whole, err := compileAnchored(text)
		return []reading{{whole: whole, spelling: text}}, err
	}
	s := newSplitter(text, depth)
	if len(s.plainDots) >= depth {
		return nil, fmt.Errorf("it has more parts than %s; put a name that holds a dot in double quotes", strings.Join(partNouns[:depth], "."))
	}
	s.walk(s.plainDots, s.starDots, split{})
	return compileSplits(s.found, depth)
}

func checkRuleText(text string) error {
	separators, err := topLevel(text, ",\n")
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("it is empty")
	case len(text) > maxRuleBytes:
		return fmt.Errorf("it is longer than %d bytes", maxRuleBytes)
	case err == nil && len(separators) > 0:
		return errors.New("it is a list; give each rule by itself")
	}
	return err
}

// compileSplits drops the splits that do not compile. The rule is wrong only if no strict one does.
func compileSplits(splits []split, depth int) ([]reading, error) {
	var strict, loose []reading
	var failure error
	for _, s := range splits {
		switch r, err := compileReading(s, depth); {
		case err != nil:
			failure = err
		case s.loose:
			loose = append(loose, r)
		default:
			strict = append(strict, r)
		}
	}
	if len(strict) == 0 {
		return nil, failure
	}
	return append(strict, loose...), nil
}

// splitter finds every way to cut a rule. A plain dot always cuts; the dot of .* may, while parts are too few.
type splitter struct {
	text                string
	depth               int
	plainDots, starDots []int
	found               []split
}

func newSplitter(text string, depth int) *splitter {
	s := &splitter{text: text, depth: depth}
	dots, _ := topLevel(text, ".")
	for _, dot := range dots {
		switch next := text[dot+1:]; {
		case strings.IndexAny(next, "*+?{") != 0:
			s.plainDots = append(s.plainDots, dot)
		case next[0] == '*' && len(s.starDots) < maxStarDots:
			s.starDots = append(s.starDots, dot)
		}
	}
	return s
}

func (s *splitter) walk(cuts, undecided []int, sofar split) {
	if len(undecided) == 0 || len(cuts)+1 == s.depth {
		sofar.parts = cutAt(s.text, cuts)
		s.keep(sofar)
		return
	}
	dot, rest := undecided[0], undecided[1:]
	index, _ := slices.BinarySearch(cuts, dot)
	withDot := slices.Insert(slices.Clone(cuts), index, dot)
	name := cutAt(s.text, withDot)[index]
	switch kind := kindOfPart(name); {
	case name == "":
		s.walk(cuts, rest, sofar)
	case kind == exactName || strings.HasSuffix(name, "*"):
		s.walk(withDot, rest, sofar)
	default:
		after := s.text[dot+len(".*"):]
		strict := kind == bareName && (after == "" || after[0] == '.')
		s.walk(withDot, rest, split{needs: index + 1, loose: sofar.loose || !strict})
		s.walk(cuts, rest, sofar)
	}
}

// keep also offers name.* as every column of a schema, beside every column of a table.
func (s *splitter) keep(found split) {
	s.found = append(s.found, found)
	if p := found.parts; len(p) == 2 && s.depth == columnDepth && kindOfPart(p[0]) >= bareName && p[1] == "*" {
		s.found = append(s.found, split{parts: []string{p[0], "*", "*"}, needs: 1, loose: true})
	}
}
