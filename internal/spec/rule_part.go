package spec

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

var quotedName = regexp.MustCompile(`^"(?:[^"]|"")+"$`)

// partKind orders parts from the least to the most specific.
type partKind int

const (
	anyName partKind = iota
	namePattern
	bareName
	exactName
)

// part matches one schema, table or column name.
type part struct {
	kind       partKind
	text       string
	name       string
	expression *regexp.Regexp
}

func kindOfPart(text string) partKind {
	switch {
	case text == "*" || text == ".*" || text == "(.*)":
		return anyName
	case quotedName.MatchString(text):
		return exactName
	case text == regexp.QuoteMeta(text):
		return bareName
	}
	return namePattern
}

func compilePart(text string) (p part, err error) {
	p = part{kind: kindOfPart(text), text: text}
	switch {
	case text == "":
		err = errors.New("a dot has no name beside it")
	case p.kind == exactName:
		p.name = unquote(text)
		err = checkIdentifier(p.name)
	case strings.Contains(text, `"`):
		err = errors.New("double quotes go around one whole name")
	case p.kind == bareName:
		p.name = text
		err = checkIdentifier(text)
	case p.kind == namePattern:
		p.expression, err = compileAnchored(globToExpression(text))
	}
	return p, err
}

// compileAnchored parses the expression alone first, so that an error quotes what was typed.
func compileAnchored(expression string) (*regexp.Regexp, error) {
	if _, err := syntax.Parse(expression, syntax.Perl); err != nil {
		return nil, err
	}
	return regexp.Compile(`(?is)^(?:` + expression + `)$`)
}

func (p *part) matches(name string) bool {
	switch p.kind {
	case anyName:
		return true
	case exactName:
		return name == p.name
	case bareName:
		return strings.EqualFold(name, p.name)
	default:
		return p.expression.MatchString(name)
	}
}

func (p *part) describe(noun string) string {
	switch p.kind {
	case anyName:
		return "any " + noun
	case namePattern:
		return fmt.Sprintf("%ss matching %s", noun, p.text)
	default:
		return noun + " " + p.text
	}
}
