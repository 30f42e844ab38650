package cdc

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"tailrace/workers/pgsql"
)

// amendment is the DDL that brings one table in line with its plan. It runs in one transaction, since a table that
// is between two publications loses rows.
type amendment struct {
	table uint32
	// full has the leaves that get REPLICA IDENTITY FULL.
	full       []*relation
	statements []string
}

// amendments lists what has to change on the source, in an order that does not vary.
func (c Config) amendments(set *planSet) []*amendment {
	byTable := map[uint32]*amendment{}
	add := func(r *relation, format string, args ...any) *amendment {
		for r.parent != nil {
			r = r.parent
		}
		if byTable[r.OID] == nil {
			byTable[r.OID] = &amendment{table: r.OID}
		}
		a := byTable[r.OID]
		a.statements = append(a.statements, fmt.Sprintf(format, args...))
		return a
	}
	for name, member := range c.strays(set) {
		add(member, "ALTER PUBLICATION %s DROP TABLE ONLY %s", name, member.ident())
	}
	for _, p := range set.plans {
		if p.blocked != errUnpublished { //nolint:errorlint // It is never wrapped.
			continue
		}
		for _, leaf := range p.needFull {
			a := add(leaf, "ALTER TABLE ONLY %s REPLICA IDENTITY FULL", leaf.ident())
			a.full = append(a.full, leaf)
		}
		ours := set.schema.publications[p.publication]
		for _, leaf := range p.leaves {
			if p.publication != "" && (ours == nil || ours.tables[leaf.OID].OID == 0) {
				add(leaf, "ALTER PUBLICATION %s ADD TABLE ONLY %s", p.publication, leaf.ident())
			}
		}
	}
	return slices.SortedFunc(maps.Values(byTable), func(a, b *amendment) int { return int(a.table) - int(b.table) })
}

// strays yields the members of our publications that no longer belong in them.
func (c Config) strays(set *planSet) func(yield func(string, *relation) bool) {
	return func(yield func(string, *relation) bool) {
		for _, name := range []string{c.fullPublication(), c.insertPublication()} {
			ours := set.schema.publications[name]
			if ours == nil {
				continue
			}
			for _, oid := range slices.Sorted(maps.Keys(ours.tables)) {
				member, p := set.schema.relations[oid], set.byRelation[oid]
				if member != nil && (p == nil || p.publication != name) && !yield(name, member) {
					return
				}
			}
		}
	}
}

// lockRetryDelay keeps a table that is locked for long from holding up every poll.
const lockRetryDelay = 5 * time.Second

// publisher makes amendments.
type publisher struct {
	retryAt map[uint32]time.Time
}

// amend reports whether it changed anything. A table whose locks cannot be had at once is left for later.
func (p *publisher) amend(ctx context.Context, conn *pgx.Conn, amendments []*amendment) (changed bool, err error) {
	waiting := map[uint32]time.Time{}
	defer func() { p.retryAt = waiting }()
	for _, a := range amendments {
		if at := p.retryAt[a.table]; time.Now().Before(at) {
			waiting[a.table] = at
			continue
		}
		switch err := pgsql.ExecAll(ctx, conn, append(a.locks(), a.statements...)); {
		case err == nil:
			changed = true
		case lostRace(err):
			waiting[a.table] = time.Now().Add(lockRetryDelay)
		default:
			return changed, err
		}
	}
	return changed, nil
}

// locks first takes a lock that no query or write queues behind, which makes autovacuum give way. The exclusive
// lock that a new identity needs then waits only briefly, because everything queues behind that one.
func (a *amendment) locks() []string {
	var statements []string
	for _, leaf := range a.full {
		statements = append(statements, "LOCK TABLE ONLY "+leaf.ident()+" IN SHARE UPDATE EXCLUSIVE MODE")
	}
	if len(a.full) > 0 {
		statements = append(statements, "SET LOCAL lock_timeout = '200ms'")
	}
	return statements
}

// lostRace is true when the application held the table, or changed it after the catalog was read.
func lostRace(err error) bool {
	return slices.Contains([]string{
		pgerrcode.LockNotAvailable, pgerrcode.DeadlockDetected, pgerrcode.UndefinedTable, pgerrcode.UndefinedObject, pgerrcode.InvalidSchemaName,
	}, pgsql.Code(err))
}
