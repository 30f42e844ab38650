package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestResolveSaysHowEachRuleWasRead(t *testing.T) {
	source := Source{IncludeTables: ParseRules("shop.*"), ExcludeColumns: ParseRules(`password.*, ^.*_pii`)}
	resolved, matches, err := source.Resolve(columnsOf("shop.users.password_hash shop.a.x_pii"), nil)

	require.NoError(t, err)
	assert.Equal(t, []Match{
		{"include_tables", "shop.*", "any table in schema shop", []string{"shop.a", "shop.users"}},
		{"exclude_columns", "password.*", "columns matching password.* in any table in any schema", []string{"shop.users.password_hash"}},
		{"exclude_columns", "^.*_pii", "one regular expression over schema.table.column", []string{"shop.a.x_pii"}},
	}, matches)
	assert.Equal(t, "*.*.password.*", resolved.ExcludeColumns[0].ReadAs)
	assert.Empty(t, source.ExcludeColumns[0].ReadAs, "the caller's rules are left alone")
}

func TestASavedReadingOutlastsChangesToTheDatabase(t *testing.T) {
	source := Source{ExcludeColumns: ParseRules("password.*"), Keyless: Keyless{Tables: map[string]KeylessChoice{"log_.*": Skip}}}
	saved, _, err := source.Resolve(columnsOf("shop.users.password_hash shop.log_1"), nil)
	require.NoError(t, err)

	for _, again := range []Source{source, saved} {
		resolved, _, err := again.Resolve(columnsOf("shop.password log_.t"), &saved)
		require.NoError(t, err)
		assert.Equal(t, saved, resolved)
	}
}

func TestResolveRefusesWhatMayQuietlyMiss(t *testing.T) {
	columns := columnsOf("shop.users public.shop_log")
	for rule, cause := range map[Rule]string{
		{Text: "shop.usres"}:                   "source.exclude_tables[0]: rule 'shop.usres' matches nothing (read as table usres in schema shop)",
		{Text: "audit.*", Future: true}:        "write 'audit.(.*)' for any table in schema audit, or '*.audit.*' for tables matching audit.* in any schema",
		{Text: "(shop|crm).*"}:                 "more than one way",
		{Text: "shop.*", ReadAs: "other.(.*)"}: "cannot be read as",
	} {
		_, _, err := Source{ExcludeTables: Rules{rule}}.Resolve(columns, nil)
		require.ErrorContains(t, err, cause)
	}
	for _, text := range []string{"audit.(.*)", `"audit".*`, "*.audit.*", "shop.*", "shop.tmp_.*", "later", ".*secret.*"} {
		_, _, err := Source{ExcludeTables: Rules{{Text: text, Future: true}}}.Resolve(columns, nil)
		assert.NoError(t, err, text)
	}
}

func TestTheMostSpecificKeylessRuleWins(t *testing.T) {
	selector := selectorFor(t, Source{Keyless: Keyless{Default: InsertOnly, Tables: map[string]KeylessChoice{
		"shop.*": Skip, "shop.log_*": InsertOnly, "log_a": FullIdentity, "crm.log_a": Skip,
	}}}, columnsOf("shop.t shop.log_a shop.log_b crm.log_a crm.t"))

	assert.Equal(t, Skip, selector.Keyless("shop", "t"))
	assert.Equal(t, InsertOnly, selector.Keyless("shop", "log_b"))
	assert.Equal(t, FullIdentity, selector.Keyless("shop", "log_a"))
	assert.Equal(t, Skip, selector.Keyless("crm", "log_a"))
	assert.Equal(t, InsertOnly, selector.Keyless("crm", "t"))
	assert.Empty(t, selectorFor(t, Source{}, nil).Keyless("crm", "t"))
}
