package spec

import (
	"slices"
	"strings"
)

// exactSplit is a short cut for a full name in plain double quotes, of which unticked boxes can leave thousands.
func exactSplit(text string, depth int) (split, bool) {
	if len(text) > maxRuleBytes || strings.Count(text, `"`) != 2*depth || text[0] != '"' || text[len(text)-1] != '"' {
		return split{}, false
	}
	parts := strings.Split(text[1:len(text)-1], `"."`)
	if len(parts) != depth || slices.Contains(parts, "") {
		return split{}, false
	}
	for i, name := range parts {
		parts[i] = quote(name)
	}
	return split{parts: parts}, true
}
