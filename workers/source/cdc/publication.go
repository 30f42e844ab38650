package cdc

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/pgsql"
)

type publication struct {
	OID       uint32
	Name      string
	AllTables bool
	Inserts   bool
	// Everything is set when updates, deletes and truncates are published too.
	Everything bool
	// ViaRoot sends a partition's changes under its parent's name, and hides a partition's truncate.
	ViaRoot bool
	// Version changes with any of the options, even if they are changed back.
	Version uint32

	tables  map[uint32]membership
	schemas map[uint32]membership
}

// membership is one entry of a publication. A new OID means that the table was out of it for a while.
type membership struct {
	OID      uint32
	Filtered bool
	// Columns is nil when all are published.
	Columns []int
	// table is the relation that a table's entry names.
	table *relation
}

// covering finds the entry by which a relation is published.
func (p *publication) covering(r *relation) (membership, bool) {
	if p.AllTables {
		return membership{OID: p.OID}, true
	}
	var found membership
	for ; r != nil; r = r.parent {
		if entry, ok := p.schemas[r.Namespace]; ok {
			return entry, true
		}
		if entry, ok := p.tables[r.OID]; ok {
			if entry.table = r; !found.Filtered {
				found = entry
			}
		}
	}
	return found, found.OID != 0
}

// readPublications avoids pg_publication_tables, which locks every table that it lists.
func readPublications(ctx context.Context, tx pgx.Tx, names []string) (map[string]*publication, error) {
	rows, _ := tx.Query(ctx, `
		SELECT oid, pubname, puballtables, pubinsert, pubinsert AND pubupdate AND pubdelete AND pubtruncate, pubviaroot, xmin
		FROM pg_publication WHERE pubname = ANY($1)`, names)
	list, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[publication])
	if err != nil {
		return nil, err
	}
	var hasSchemaEntries bool
	if err := tx.QueryRow(ctx, "SELECT to_regclass('pg_publication_namespace') IS NOT NULL").Scan(&hasSchemaEntries); err != nil {
		return nil, err
	}
	byName := map[string]*publication{}
	for _, p := range list {
		byName[p.Name] = p
		p.tables, err = readEntries(ctx, tx, p.OID, `
			SELECT prrelid, oid, to_jsonb(r)->>'prqual' IS NOT NULL, translate(to_jsonb(r)->>'prattrs', '[]', '{}')::int[]
			FROM pg_publication_rel r WHERE prpubid = $1`)
		if err == nil && hasSchemaEntries {
			p.schemas, err = readEntries(ctx, tx, p.OID,
				"SELECT pnnspid, oid, false, NULL::int[] FROM pg_publication_namespace WHERE pnpubid = $1")
		}
		if err != nil {
			return nil, err
		}
	}
	return byName, nil
}

func readEntries(ctx context.Context, tx pgx.Tx, publicationOID uint32, query string) (map[uint32]membership, error) {
	entries := map[uint32]membership{}
	var member uint32
	var entry membership
	rows, _ := tx.Query(ctx, query, publicationOID)
	_, err := pgx.ForEachRow(rows, []any{&member, &entry.OID, &entry.Filtered, &entry.Columns}, func() error {
		entries[member] = entry
		return nil
	})
	return entries, err
}

// Values of a publication's option publish.
const (
	allOperations    = "insert, update, delete, truncate"
	insertOperations = "insert, truncate"
)

// publishGenerated is needed from PostgreSQL 18 on, or a table whose replica identity has a generated column cannot
// be updated.
const publishGenerated = "publish_generated_columns = stored"

func publicationOptions(operations string, db pgsql.Database) string {
	if db.Version >= version18 {
		return fmt.Sprintf("WITH (publish = '%s', %s)", operations, publishGenerated)
	}
	return fmt.Sprintf("WITH (publish = '%s')", operations)
}

func (c Config) createPublicationsSQL(db pgsql.Database) []string {
	return []string{
		"CREATE PUBLICATION " + c.fullPublication() + " " + publicationOptions(allOperations, db),
		"CREATE PUBLICATION " + c.insertPublication() + " " + publicationOptions(insertOperations, db),
	}
}

// preparePublications runs only while there is no slot: under one, a publication may never be made again.
func (s *Source) preparePublications(ctx context.Context, db pgsql.Database) error {
	if err := s.dropPublications(ctx, s.conn); err != nil || !s.ownsPublications() {
		return err
	}
	return pgsql.ExecAll(ctx, s.conn, s.createPublicationsSQL(db))
}

// dropPublications looks first, since a read-only session is refused even a DROP that has nothing to drop.
func (c Config) dropPublications(ctx context.Context, conn *pgx.Conn) error {
	found, err := conn.Exec(ctx, "SELECT FROM pg_publication WHERE pubname IN ($1, $2)", c.fullPublication(), c.insertPublication())
	if err == nil && found.RowsAffected() > 0 {
		_, err = conn.Exec(ctx, c.dropPublicationsSQL())
	}
	return err
}
