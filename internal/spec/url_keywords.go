package spec

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	keywordPair     = regexp.MustCompile(`(?s)^(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)\s*`)
	backslashEscape = regexp.MustCompile(`(?s)\\(.)`)
	keywordEscaper  = strings.NewReplacer(`\`, `\\`, `'`, `\'`)
)

// readKeywords reads libpq's host=db user=me password='a b' form.
func readKeywords(text string) (settings, error) {
	var options []option
	for text != "" {
		pair := keywordPair.FindStringSubmatch(text)
		switch {
		case pair == nil && options == nil:
			return nil, errNotURL
		case pair == nil, options == nil && strings.Contains(pair[3], ";"):
			return nil, errors.New("is not a series of key=value with spaces between; put single quotes around a value that holds a space")
		}
		options = append(options, option{pair[1], backslashEscape.ReplaceAllString(pair[2]+pair[3], "$1")})
		text = text[len(pair[0]):]
	}
	given := settings{}
	return given, given.addAll(options, false)
}

func (s settings) keywordString() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		pairs = append(pairs, name+"='"+keywordEscaper.Replace(s[name])+"'")
	}
	return strings.Join(pairs, " ")
}
