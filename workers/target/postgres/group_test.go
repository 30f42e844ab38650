package postgres

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/workers/change"
)

func TestGroupByParents(t *testing.T) {
	// Each letter is a table. A link is a child and then its parent.
	for name, c := range map[string]struct{ tables, links, want string }{
		"unrelated tables":      {"abc", "", "a b c"},
		"a chain":               {"abc", "ab bc", "cba"},
		"two families":          {"abcde", "ac bd", "ca db e"},
		"a shared parent":       {"abc", "ac bc", "cab"},
		"two parents":           {"abc", "ab ac", "bca"},
		"a diamond":             {"abcd", "ab ac bd cd", "dbca"},
		"a reference to itself": {"ab", "aa", "a b"},
		"a cycle":               {"abc", "ab ba", "ba c"},
	} {
		named := func(letter byte) change.Name { return change.Name{Table: string(letter)} }
		var tables []change.Name
		for _, letter := range []byte(c.tables) {
			tables = append(tables, named(letter))
		}
		parents := map[change.Name][]change.Name{}
		for link := range strings.FieldsSeq(c.links) {
			parents[named(link[0])] = append(parents[named(link[0])], named(link[1]))
		}
		got := ""
		for _, group := range groupByParents(tables, parents) {
			for _, table := range group {
				got += table.Table
			}
			got += " "
		}
		assert.Equal(t, c.want, strings.TrimSpace(got), name)
	}
}
