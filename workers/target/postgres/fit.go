package postgres

import (
	"fmt"
	"slices"

	"tailrace/workers/change"
)

// fit says how well a target's type suits a source's.
type fit int

// A type that holds another takes each of its values, and prints it the same.
const (
	misfit fit = iota
	holds
	identical
)

var integerDigits = map[string]int{"smallint": 5, "integer": 10, "bigint": 19}

// fitOf goes by structure, so the names of enums, domains and composites do not matter.
func fitOf(source, target *change.Type) fit {
	source, target = source.Base(), target.Base()
	switch {
	case source.Kind == target.Kind && source.Elem != nil:
		return nestedFit(source, target)
	case source.Kind == change.Enum && target.Kind == change.Enum:
		return identical
	case source.Kind == change.Composite && target.Kind == change.Composite && len(source.Fields) == len(target.Fields):
		worst := identical
		for i, field := range source.Fields {
			worst = min(worst, fitOf(field.Type, target.Fields[i].Type))
		}
		return worst
	case source.Kind == target.Kind && source.Name == target.Name && source.Modifier == target.Modifier &&
		source.Kind != change.Composite && (source.Schema != "" || source.Native == target.Native):
		return identical
	case isWider(source, target):
		return holds
	default:
		return misfit
	}
}

// nestedFit asks for the same element, since a range's bounds and an array's delimiter depend on it.
func nestedFit(source, target *change.Type) fit {
	if fitOf(source.Elem, target.Elem) == identical {
		return identical
	}
	if source.Kind == change.Array && source.Elem.Base().Kind != change.Other {
		return fitOf(source.Elem, target.Elem)
	}
	return misfit
}

func isWider(source, target *change.Type) bool {
	size, scale := limitsOf(source)
	targetSize, targetScale := limitsOf(target)
	switch {
	case target.Native == "text" || target.Native == "character varying":
		return true
	case source.Kind == change.Integer && (target.Kind == change.Integer || target.Kind == change.Decimal):
		return target.Native == "numeric" || targetSize >= size && targetScale == 0
	case source.Name != target.Name || !slices.Contains([]change.Kind{change.String, change.Decimal, change.Time, change.Timestamp}, source.Kind):
		return false
	case source.Name == "bpchar":
		return false // A longer one pads.
	case target.Modifier == "":
		return true
	}
	return source.Modifier != "" && targetSize >= size && targetScale == scale
}

func limitsOf(t *change.Type) (size, scale int) {
	size = integerDigits[t.Name]
	_, _ = fmt.Sscanf(t.Modifier, "(%d,%d)", &size, &scale) // A modifier may have one number, or none.
	return size, scale
}

// sharesBinary reports whether a value's binary form means the same on both sides. That of an array names its
// element's OID, which only built-in types share.
func sharesBinary(source, target *change.Type) bool {
	source, target = source.Base(), target.Base()
	switch source.Kind {
	case change.Enum:
		return target.Kind == change.Enum
	case change.Array:
		return source.Schema == "" && source.Native == target.Native && sharesBinary(source.Elem, target.Elem)
	case change.Other, change.Composite, change.Range, change.Multirange:
		return false
	default:
		return source.Native == target.Native
	}
}
