package spec

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ruleToken takes a quoted name, a character class or an escape as one unit, and anything else by the character.
var ruleToken = regexp.MustCompile(`(?s)"(?:[^"]|"")*"|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\\.|.`)

// topLevel finds the given characters where they are outside brackets and quotes, and not escaped.
func topLevel(text, characters string) (offsets []int, err error) {
	depth, offset := 0, 0
	for _, token := range ruleToken.FindAllString(text, -1) {
		switch {
		case token == `"`:
			err = errors.New("a double quote is not closed")
		case token == "(" || token == "{":
			depth++
		case token == ")" || token == "}":
			depth--
		case depth <= 0 && len(token) == 1 && strings.Contains(characters, token):
			offsets = append(offsets, offset)
		}
		offset += len(token)
	}
	if err == nil && depth != 0 {
		err = errors.New("its brackets do not pair up")
	}
	return offsets, err
}

// cutAt removes the one-byte separators at offsets, and trims the pieces.
func cutAt(text string, offsets []int) []string {
	pieces, start := make([]string, 0, len(offsets)+1), 0
	for _, offset := range offsets {
		pieces = append(pieces, strings.TrimSpace(text[start:offset]))
		start = offset + 1
	}
	return append(pieces, strings.TrimSpace(text[start:]))
}

func isWholeExpression(text string) bool {
	for _, token := range ruleToken.FindAllString(text, -1) {
		if token == `\.` {
			return true
		}
	}
	return strings.HasPrefix(text, "^")
}

// globToExpression turns each * that starts the part, or follows a letter, digit or _, into .*
func globToExpression(part string) string {
	var expression strings.Builder
	starIsGlob := true
	for _, token := range ruleToken.FindAllString(part, -1) {
		if token == "*" && starIsGlob {
			expression.WriteByte('.')
		}
		expression.WriteString(token)
		first, _ := utf8.DecodeRuneInString(token)
		starIsGlob = first == '_' || unicode.In(first, unicode.Letter, unicode.Digit, unicode.Mark)
	}
	return expression.String()
}
