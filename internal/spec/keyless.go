package spec

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

const keylessDefaultKey = "default"

var keylessList = ruleList{name: "keyless", depth: tableDepth}

// Keyless says how to replicate tables that have no usable replica identity. In a document it is one choice, or
// a map from table rules to choices with an optional default.
type Keyless struct {
	Default KeylessChoice
	Tables  map[string]KeylessChoice
}

// IsZero reports whether nothing has been chosen.
func (k Keyless) IsZero() bool { return k.Default == "" && len(k.Tables) == 0 }

// MarshalJSON writes the shorter of the two forms.
func (k Keyless) MarshalJSON() ([]byte, error) {
	if len(k.Tables) == 0 {
		return json.Marshal(k.Default)
	}
	entries := maps.Clone(k.Tables)
	if k.Default != "" {
		entries[keylessDefaultKey] = k.Default
	}
	return json.Marshal(entries)
}

// UnmarshalJSON takes the same forms as Parse.
func (k *Keyless) UnmarshalJSON(data []byte) error { return decodeJSON(data, k) }

type keylessRule struct {
	reading
	choice KeylessChoice
}

// compile puts the most specific rule first. The order in the document cannot decide: JSON does not keep it.
func (k Keyless) compile(found *FieldErrors) []keylessRule {
	found.check("source.keyless", keylessChoices.check(string(k.Default)))
	var rules []keylessRule
	for _, text := range slices.Sorted(maps.Keys(k.Tables)) {
		found.check(keylessField(text), keylessChoices.require(string(k.Tables[text])))
		r, err := Rule{Text: text}.fixedReading(tableDepth)
		found.check(keylessField(text), err)
		rules = append(rules, keylessRule{r, k.Tables[text]})
	}
	slices.SortStableFunc(rules, func(a, b keylessRule) int {
		return cmp.Or(slices.Compare(b.specificity(), a.specificity()), cmp.Compare(len(b.spelling), len(a.spelling)))
	})
	return rules
}

func (r keylessRule) specificity() []partKind {
	if r.parts == nil {
		return []partKind{namePattern, anyName}
	}
	return []partKind{r.parts[1].kind, r.parts[0].kind}
}

func keylessField(rule string) string { return "source.keyless." + rule }

// resolveKeyless fixes a reading by spelling the rule out, since a map key has no room for read_as.
func (r *resolver) resolveKeyless(k, saved Keyless) Keyless {
	if len(k.Tables) == 0 {
		return k
	}
	resolved := Keyless{Default: k.Default, Tables: map[string]KeylessChoice{}}
	for _, text := range slices.Sorted(maps.Keys(k.Tables)) {
		rule, isSaved := saved.savedRule(text)
		rule, err := r.resolveRule(keylessList, rule, isSaved)
		r.problems.check(keylessField(text), err)
		resolved.Tables[cmp.Or(rule.ReadAs, text)] = k.Tables[text]
	}
	return resolved
}

func (k Keyless) savedRule(text string) (rule Rule, isSaved bool) {
	if _, ok := k.Tables[text]; ok {
		return Rule{Text: text}, true
	}
	all, _ := readingsOf(text, tableDepth)
	for _, r := range all {
		if _, ok := k.Tables[r.spelling]; ok {
			return Rule{Text: text, ReadAs: r.spelling}, true
		}
	}
	return Rule{Text: text}, false
}
