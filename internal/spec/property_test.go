package spec

import (
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestMain fixes the seed, so that a run can be repeated. -rapid.seed=0 picks a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var (
	awkwardText = rapid.StringOfN(rapid.RuneFrom([]rune("abAB01_ .,\"'*\\^$()[]{}|#:@/?%&=+-<!~\n\t\u00a0\u202eéΣ😀")), 1, 12, -1)
	ruleText    = rapid.Custom(func(t *rapid.T) string {
		pieces := []string{"a", "b", "a", "b", ".", ".", ".*", ".*", "*", `"a"`, "(a|b)", "_"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
	})
	smallCatalog = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) ColumnName {
		name := rapid.SampledFrom([]string{"a", "b", "A", "ab", "a_b"})
		return ColumnName{name.Draw(t, "schema"), name.Draw(t, "table"), name.Draw(t, "column")}
	}), 1, 12)
)

func TestAnExactRuleMatchesOnlyItsName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema, table, other := awkwardText.Draw(t, "schema"), awkwardText.Draw(t, "table"), awkwardText.Draw(t, "other")
		rules := ParseRules(ExactRule(schema, table).Text)
		selector := selectorFor(t, Source{ExcludeTables: rules}, []ColumnName{{schema, table, "id"}})
		require.False(t, selector.Table(schema, table))
		require.Equal(t, other != table, selector.Table(schema, other))
	})
}

func TestSplitNameUndoesQualifiedName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema, table := awkwardText.Draw(t, "schema"), awkwardText.Draw(t, "table")
		gotSchema, gotTable, err := SplitName(QualifiedName(schema, table))
		require.NoError(t, err)
		require.Equal(t, []string{schema, table}, []string{gotSchema, gotTable})
	})
}

func TestAFullSpellingHasOneReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		depth := rapid.IntRange(tableDepth, columnDepth).Draw(t, "depth")
		tables := newCatalog(smallCatalog.Draw(t, "catalog"))
		all, _ := readingsOf(ruleText.Draw(t, "rule"), depth)
		for _, r := range all {
			spelled, err := readingsOf(r.spelling, depth)
			require.NoError(t, err)
			require.Len(t, spelled, 1, r.spelling)
			require.Equal(t, tables.matches(r, depth), tables.matches(spelled[0], depth), r.spelling)
		}
	})
}

func TestThePreviewIsWhatTheSelectorDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := smallCatalog.Draw(t, "catalog")
		source := Source{ExcludeColumns: Rules{{Text: ruleText.Draw(t, "rule"), Future: rapid.Bool().Draw(t, "future")}}}
		saved, matches, err := source.Resolve(columns, nil)
		if err != nil {
			require.ErrorContains(t, err, "source.exclude_columns[0]: rule")
			return
		}
		selector, err := saved.Selector()
		require.NoError(t, err)
		withheld := []string{}
		for _, c := range columns {
			if !selector.Column(c.Schema, c.Table, c.Column) {
				withheld = append(withheld, c.Schema+"."+c.Table+"."+c.Column)
			}
		}
		require.ElementsMatch(t, matches[0].Matches, withheld)

		again, _, err := source.Resolve(smallCatalog.Draw(t, "later catalog"), &saved)
		require.NoError(t, err)
		require.Equal(t, saved, again)
	})
}

func TestDocumentsSurviveYAMLAndJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return awkwardText.Draw(t, "text") }
		connection := Connection{Kind: KindConnection, Name: "007", URL: "postgres://u@h/d", Password: text()}
		job := Job{Kind: KindJob, Name: "null", Target: Target{Type: "sql", Connection: "c", Schemas: map[string]string{text(): text()}, Overwrite: true}}
		job.Source = Source{
			Type: "cdc", Connection: "c", Publication: text(),
			IncludeTables: Rules{ExactRule(text(), text()), {Text: ExactRule(text()).Text, Future: true}, {Text: "a.*", ReadAs: "*.a.*"}},
			Keyless:       Keyless{Default: Skip, Tables: map[string]KeylessChoice{ExactRule(text()).Text: InsertOnly}},
		}
		asYAML, err := Marshal(connection, &job)
		require.NoError(t, err)
		asJSON, err := json.Marshal([]Document{{Connection: &connection}, {Job: &job}})
		require.NoError(t, err)
		for _, data := range [][]byte{asYAML, asJSON} {
			documents, err := Parse(data)
			require.NoError(t, err, string(data))
			require.Equal(t, connection, *documents[0].Connection)
			require.Equal(t, job, *documents[1].Job)
		}
		var stored [2]json.RawMessage
		var loaded Job
		require.NoError(t, json.Unmarshal(asJSON, &stored))
		require.NoError(t, json.Unmarshal(stored[1], &loaded))
		require.Equal(t, job, loaded)
	})
}

func TestAnyPasswordLeavesTheURL(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := awkwardText.Draw(t, "password")
		typed := []string{"postgres://" + url.UserPassword("me", password).String() + "@db/shop"}
		if !strings.Contains(password, "%") {
			typed = append(typed, "postgres://me:"+password+"@db/shop")
		}
		for _, text := range typed {
			normal, err := Connection{URL: text}.Normalize()
			require.NoError(t, err, text)
			require.Equal(t, Connection{Kind: KindConnection, URL: "postgres://me@db:5432/shop", Password: password}, normal)
		}
	})
}
