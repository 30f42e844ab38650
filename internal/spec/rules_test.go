package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// columnsOf takes schema.table.column names; a schema.table gets an id column.
func columnsOf(names string) []ColumnName {
	var columns []ColumnName
	for _, name := range strings.Fields(names) {
		parts := append(strings.Split(name, "."), "id")
		columns = append(columns, ColumnName{parts[0], parts[1], parts[2]})
	}
	return columns
}

func selectorFor(t require.TestingT, source Source, columns []ColumnName) *Selector {
	resolved, _, err := source.Resolve(columns, nil)
	require.NoError(t, err)
	selector, err := resolved.Selector()
	require.NoError(t, err)
	return selector
}

func TestRulesMatchWhatTheManualSays(t *testing.T) {
	for _, c := range []struct{ rule, matches, misses string }{
		{`shop.*`, "shop.users", "shop2.users shop_old.users public.shop_log"},
		{`shop.users, shop.items`, "shop.users shop.items", "shop.users_old"},
		{`shop.items_.*`, "shop.items_eu", "shop.items shop_items_old.t"},
		{`orders`, "shop.orders", "shop.orders_old"},
		{`^shop.*`, "shop.users shop2.users", "my_shop.users"},
		{`shop.users.address_.*`, "shop.users.address_zip", "shop.users_address_book.id"},
		{`shop.*.(.*_pii)`, "shop.users.ssn_pii", "shop2.users.ssn_pii shop.users.ssn_pii_hash"},
		{`users.address_.*`, "shop.users.address_zip", "shop.items.address_zip"},
		{`password.*`, "shop.users.password_hash", "shop.users.old_password"},
		{`tmp_.*`, "public.tmp_x", "public.x_tmp"},
		{`shop.*.password*`, "shop.users.password shop.users.password_hash", "shop.users.old_password"},
		{`*.email`, "shop.users.email", "shop.users.email_ok"},
		{`.*\.secret.*`, "shop.users.secret_key", "shop.users.no_secret"},
		{`shop."User"."pin$"`, "shop.User.pin$", "shop.user.pin$"},

		{`SHOP.Users`, "shop.users Shop.USERS", "shop.user"},
		{`*.*`, "a.b c.d", ""},
		{`tenant_*.*`, "tenant_1.users", "public.tenant_list"},
		{`"shop".*`, "shop.users", "Shop.users"},
		{`(shop|crm).*`, "shop.users crm.leads", "public.users"},
		{`(tmp|bak)_.*`, "public.tmp_a public.bak_b", "public.a"},
		{`public.*_old`, "public.users_old", "public.users other.users_old"},
		{`log_\d{1,2}, a|b`, "s.log_1 s.log_12 s.a s.b", "s.log_123 s.ab"},
		{`log_\d*`, "s.log_ s.log_12", "s.log_1x"},
		{`t[,.*]`, "s.t, s.t*", "s.tx"},
		{`users.*`, "shop.users.id shop.users.name", "shop.items.users_id"},
		{`shop.*`, "shop.users.id", "crm.users.id"},
		{`shop.*.*_pii`, "shop.users.a_pii", "crm.shop.a_pii"},
		{`.*secret.*`, "shop.users.my_secret_key", "shop.users.id"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			columns := columnsOf(c.matches + " " + c.misses)
			source := Source{ExcludeTables: ParseRules(c.rule)}
			if strings.Count(strings.Fields(c.matches)[0], ".") == 2 {
				source = Source{ExcludeColumns: ParseRules(c.rule)}
			}
			selector := selectorFor(t, source, columns)
			for i, name := range columns {
				sent := selector.Table(name.Schema, name.Table) && selector.Column(name.Schema, name.Table, name.Column)
				assert.Equal(t, i >= len(strings.Fields(c.matches)), sent, name)
			}
		})
	}
}

func TestExclusionBeatsInclusion(t *testing.T) {
	selector := selectorFor(t, Source{
		IncludeTables: ParseRules("shop.*"), ExcludeTables: ParseRules("audit"),
		IncludeColumns: ParseRules("users.id, users.email"), ExcludeColumns: ParseRules("email"),
	}, columnsOf("shop.users.id shop.users.email shop.users.name shop.items.name shop.audit crm.leads"))

	assert.True(t, selector.Table("shop", "users"))
	assert.False(t, selector.Table("shop", "audit"))
	assert.True(t, selector.TableExcluded("shop", "audit"))
	assert.False(t, selector.Table("crm", "leads"))
	assert.False(t, selector.TableExcluded("crm", "leads"))
	assert.True(t, selector.Column("shop", "users", "id"))
	assert.False(t, selector.Column("shop", "users", "email"))
	assert.False(t, selector.Column("shop", "users", "name"))
	assert.True(t, selector.Column("shop", "items", "name"), "the allow-list does not name this table")
}

func TestMalformedRulesAreRefused(t *testing.T) {
	for rule, cause := range map[string]string{
		`a.b.c`: "more parts than schema.table", `"a`: "not closed", `(a`: "brackets", `a.`: "no name", `a[`: "missing closing ]",
		`"a"b`: "one whole name", `a(?!b)`: "unsupported", ` `: "empty", `a, b`: "is a list",
		strings.Repeat("é", 32): "64 bytes", strings.Repeat("a|", 501): "longer than 1000",
	} {
		_, err := Source{IncludeTables: Rules{{Text: rule}}}.Selector()
		require.ErrorContains(t, err, cause, rule)
	}
}

func BenchmarkRulesOnALargeDatabase(b *testing.B) {
	source := Source{IncludeTables: ParseRules("public.*"), ExcludeColumns: ParseRules("public.*.(.*_pii), c_1*")}
	var columns []ColumnName
	for i := range 5000 {
		table := fmt.Sprint("table_", i)
		for j := range 19 {
			columns = append(columns, ColumnName{"public", table, fmt.Sprint("c_", j)})
		}
		columns = append(columns, ColumnName{"public", table, "ssn_pii"})
		if i%2 == 0 {
			source.ExcludeColumns = append(source.ExcludeColumns, ExactRule("public", table, "c_2"))
		}
	}
	for b.Loop() {
		selector := selectorFor(b, source, columns)
		for _, c := range columns {
			selector.Column(c.Schema, c.Table, c.Column)
		}
	}
}
