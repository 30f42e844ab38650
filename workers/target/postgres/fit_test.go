package postgres

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/workers/change"
)

func builtin(kind change.Kind, native string) *change.Type {
	name, _, _ := strings.Cut(native, "(")
	return &change.Type{Kind: kind, Native: native, Name: name, Modifier: native[len(name):]}
}

func around(kind change.Kind, elem *change.Type) *change.Type {
	return &change.Type{Kind: kind, Native: string(kind) + " of " + elem.Native, Name: string(kind), Elem: elem}
}

func composite(fields ...*change.Type) *change.Type {
	t := &change.Type{Kind: change.Composite, Schema: "public", Name: "pair", Native: "public.pair"}
	for _, field := range fields {
		t.Fields = append(t.Fields, change.Column{Type: field})
	}
	return t
}

func TestFitOf(t *testing.T) {
	integer, bigint := builtin(change.Integer, "integer"), builtin(change.Integer, "bigint")
	text, box := builtin(change.String, "text"), builtin(change.Other, "box")
	numeric := func(modifier string) *change.Type { return builtin(change.Decimal, "numeric"+modifier) }
	varchar := func(modifier string) *change.Type { return builtin(change.String, "character varying"+modifier) }
	own := func(kind change.Kind, schema, name string) *change.Type {
		return &change.Type{Kind: kind, Schema: schema, Name: name, Native: schema + "." + name}
	}
	for name, c := range map[string]struct {
		source, target *change.Type
		want           fit
	}{
		"the same type":                  {integer, integer, identical},
		"a domain and its base":          {around(change.Domain, integer), integer, identical},
		"enums of other names":           {own(change.Enum, "a", "x"), own(change.Enum, "b", "y"), identical},
		"an extension in another schema": {own(change.Other, "a", "hstore"), own(change.Other, "b", "hstore"), identical},
		"a wider integer":                {integer, bigint, holds},
		"a narrower integer":             {bigint, integer, misfit},
		"an integer in any numeric":      {bigint, numeric(""), holds},
		"an integer in enough digits":    {integer, numeric("(10,0)"), holds},
		"an integer in too few digits":   {bigint, numeric("(18,0)"), misfit},
		"an integer given a fraction":    {integer, numeric("(20,2)"), misfit},
		"more digits":                    {numeric("(8,2)"), numeric("(10,2)"), holds},
		"a fraction that is rounded":     {numeric("(8,4)"), numeric("(10,2)"), misfit},
		"a fraction that is padded":      {numeric("(8,2)"), numeric("(10,4)"), misfit},
		"unbounded in bounded":           {numeric(""), numeric("(100,0)"), misfit},
		"a longer string":                {varchar("(3)"), varchar("(4)"), holds},
		"a shorter string":               {varchar("(4)"), varchar("(3)"), misfit},
		"text in a bounded string":       {text, varchar("(100)"), misfit},
		"anything in text":               {box, text, holds},
		"json that would be rewritten":   {builtin(change.JSON, "json"), builtin(change.JSON, "jsonb"), misfit},
		"a string that would be padded":  {builtin(change.String, "bpchar(3)"), builtin(change.String, "bpchar(4)"), misfit},
		"wider elements":                 {around(change.Array, integer), around(change.Array, bigint), holds},
		"narrower elements":              {around(change.Array, bigint), around(change.Array, integer), misfit},
		"another array delimiter":        {around(change.Array, box), around(change.Array, text), misfit},
		"a range with other bounds":      {around(change.Range, integer), around(change.Range, numeric("")), misfit},
		"a wider field":                  {composite(integer, text), composite(bigint, text), holds},
		"a narrower field":               {composite(bigint, text), composite(integer, text), misfit},
		"a missing field":                {composite(integer, text), composite(integer), misfit},
	} {
		assert.Equal(t, c.want, fitOf(c.source, c.target), name)
	}
}

func TestMoneyOfAnotherScaleIsRefused(t *testing.T) {
	p := &plan{site: &site{Target: &Target{}, types: typeBook{moneyScale: 2}}}
	p.checkMoney(change.Column{Name: "dollars", Type: &change.Type{Kind: change.Money, Scale: 2}})
	require.Nil(t, p.fault)
	p.checkMoney(change.Column{Name: "yen", Type: around(change.Array, &change.Type{Kind: change.Money})})
	require.ErrorContains(t, p.fault, "yen has 0 decimal places on the source, but would have 2")
}
