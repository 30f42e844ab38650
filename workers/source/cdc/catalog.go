package cdc

import (
	"context"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pglogrepl"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// fingerprintQuery changes with any DDL that matters or any change to the role's rights, and
// is cheap enough to run every few seconds.
const fingerprintQuery = `
	WITH kept AS (SELECT oid, xmin FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't' AND relkind IN ('r', 'p', 'f', 'c'))
	SELECT concat_ws(' ', count(*), sum(xmin::text::bigint),
		(SELECT (rolsuper, rolinherit, rolbypassrls) FROM pg_roles WHERE rolname = current_user)) FROM (
		SELECT xmin FROM kept
		UNION ALL SELECT xmin FROM pg_attribute WHERE attrelid >= 16384 AND attnum > 0 AND attrelid IN (SELECT oid FROM kept)
		UNION ALL SELECT xmin FROM pg_index WHERE (indisprimary OR indisreplident) AND indrelid IN (SELECT oid FROM kept)
		UNION ALL SELECT xmin FROM pg_type WHERE oid >= 16384 AND typtype IN ('e', 'd', 'r')
		UNION ALL SELECT xmin FROM pg_enum
		UNION ALL SELECT xmin FROM pg_namespace
		UNION ALL SELECT xmin FROM pg_auth_members
		UNION ALL SELECT xmin FROM pg_publication
		UNION ALL SELECT xmin FROM pg_publication_rel`

const fingerprintOfSchemaEntries = " UNION ALL SELECT xmin FROM pg_publication_namespace"

const version15 = 15_00_00

// Catalog implements change.Source. It also keeps our publications in line with the job's rules.
func (s *Source) Catalog(ctx context.Context) (*change.Catalog, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	set, err := s.refresh(ctx)
	if err != nil {
		return nil, s.Server.Explain(err)
	}
	changed, err := s.publisher.amend(ctx, s.conn, s.amendments(set))
	if changed && err == nil {
		set, err = s.refresh(ctx)
	}
	if err != nil {
		return nil, s.Server.Explain(err)
	}
	return set.catalog, nil
}

// LatestCatalog implements change.Source.
func (s *Source) LatestCatalog() *change.Catalog { return s.plans.Load().catalog }

// plansAfter returns plans that were read after a commit.
func (s *Source) plansAfter(ctx context.Context, commit change.Offset) (*planSet, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if commit < s.readAt {
		return s.plans.Load(), nil
	}
	return s.refresh(ctx)
}

func (s *Source) refresh(ctx context.Context) (*planSet, error) {
	for {
		// Showing a generated column's expression waits for its table, which a migration can hold for long.
		set, err := s.readPlans(ctx)
		if pgsql.Code(err) != pgerrcode.LockNotAvailable {
			return set, err
		}
	}
}

func (s *Source) readPlans(ctx context.Context) (*planSet, error) {
	var readAt pglogrepl.LSN
	if err := s.conn.QueryRow(ctx, "SELECT pg_current_wal_lsn()::text").Scan(&readAt); err != nil {
		return nil, err
	}
	query := fingerprintQuery
	if s.chooser.db.Version >= version15 {
		query += fingerprintOfSchemaEntries
	}
	var fingerprint string
	if err := s.conn.QueryRow(ctx, query+") versions").Scan(&fingerprint); err != nil {
		return nil, err
	}
	if set := s.plans.Load(); set == nil || set.fingerprint != fingerprint {
		if err := s.replan(ctx, fingerprint); err != nil {
			return nil, err
		}
	}
	s.readAt = change.Offset(readAt)
	return s.plans.Load(), nil
}

func (s *Source) replan(ctx context.Context, fingerprint string) error {
	now, err := readSchema(ctx, s.conn, s.publicationNames())
	if err != nil {
		return err
	}
	for _, name := range s.publicationNames() {
		id, existed := s.chooser.memory.Publications[name]
		if !existed {
			return s.chooser.missingPublication(nil)
		}
		if current := now.publications[name]; current == nil || current.OID != id {
			return errPublicationReplaced
		}
	}
	set, err := s.chooser.choose(now)
	if err != nil {
		return err
	}
	set.fingerprint = fingerprint
	s.plans.Store(set)
	return nil
}
