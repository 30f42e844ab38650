package cdc

import (
	"slices"
)

const version18 = 18_00_00

// Values of pg_class.relreplident.
const (
	identityDefault = "d"
	identityFull    = "f"
	identityIndex   = "i"
)

// identityColumns lists what the relation logs of an old row, unless that is the whole row.
func (r *relation) identityColumns() []string {
	switch r.Identity {
	case identityDefault:
		return r.PrimaryKey
	case identityIndex:
		return r.IdentityKey
	default:
		return nil
	}
}

// key returns the columns by which a table's changes find their row. There is none if they need the whole row.
func (r *relation) key() []string {
	candidate := r.PrimaryKey
	if r.Identity == identityIndex && len(r.IdentityKey) > 0 {
		candidate = r.IdentityKey
	}
	if slices.ContainsFunc(candidate, func(name string) bool { return r.column(name).Generated != "" }) {
		return nil
	}
	return candidate
}

// identifies reports whether a leaf logs enough of an old row to find it by the key. Publishing updates of a leaf
// that does not can make them fail in the application.
func (r *relation) identifies(key []string, version int) bool {
	if r.Identity == identityFull {
		return r.canBeFull(version)
	}
	logged := r.identityColumns()
	return len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(logged, name) })
}

// canBeFull is false where the server would refuse updates, since it cannot publish a virtual column.
func (r *relation) canBeFull(version int) bool {
	return version < version18 || !slices.ContainsFunc(r.columns, func(a attribute) bool { return a.Generated == "v" })
}

// logsGenerated reports whether a stored generated column is in the replica identity, or will be once that is FULL.
func (r *relation) logsGenerated(becomingFull bool) bool {
	full := becomingFull || slices.ContainsFunc(r.leaves(), func(leaf *relation) bool { return leaf.Identity == identityFull })
	return full && slices.ContainsFunc(r.columns, func(a attribute) bool { return a.Generated == "s" })
}
