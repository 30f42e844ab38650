package cdc

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/workers/pgsql"
)

// Inventory is one reading of a source, on which any number of rules can be tried without going back to it.
// It is safe for concurrent use.
type Inventory struct {
	// Overview has everything but the tables and the rules.
	Overview report.Catalog
	// Read is unset if a failed check kept the tables from being read.
	Read bool

	config Config
	db     pgsql.Database
	schema *schema
	names  []spec.ColumnName
	bytes  map[uint32]int64

	// mu guards the schema's types, which are built on first use, and unruled.
	mu sync.Mutex
	// unruled has, by publication, the tables as they are with no rule applied.
	unruled map[string][]report.CatalogTable
}

// TakeInventory changes nothing on the source.
func TakeInventory(ctx context.Context, config Config) *Inventory {
	config.Written = func(string, string) bool { return false }
	inventory := UnreadInventory()
	inventory.config = config
	s := New(config)
	defer s.Close()
	var survey Survey
	if err := inventory.read(ctx, s, &survey); err != nil {
		return UnreadInventory(append(survey.Checks, pgsql.FailedCheck("source server", config.Server.Explain(err)))...)
	}
	inventory.Overview.Checks = survey.Checks
	return inventory
}

// UnreadInventory has no tables, and the checks that say why.
func UnreadInventory(checks ...report.Check) *Inventory {
	return &Inventory{Overview: report.Catalog{Checks: checks}, schema: &schema{}}
}

func (v *Inventory) read(ctx context.Context, s *Source, survey *Survey) (err error) {
	if s.conn, err = s.Server.Connect(ctx, catalogSettings); err != nil {
		return err
	}
	if v.db, err = pgsql.Describe(ctx, s.conn); err != nil {
		return err
	}
	survey.Database, survey.Checks = v.db, s.Server.CheckServer(ctx, s.conn, v.db)
	if (report.Plan{Checks: survey.Checks}).Failed() {
		return nil
	}
	if err := s.checkReplication(ctx, survey); err != nil {
		return err
	}
	err = v.readCatalog(ctx, s.conn)
	v.Read = err == nil
	return err
}

func (v *Inventory) readCatalog(ctx context.Context, conn *pgx.Conn) error {
	// Those that Tailrace keeps for a job change with that job, so no other may lean on them.
	rows, _ := conn.Query(ctx, `SELECT pubname::text FROM pg_publication WHERE pubname !~ '^tailrace_[0-9a-f]{8,}(_inserts)?$'`)
	theirs, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	if v.schema, err = readSchema(ctx, conn, append(v.config.publicationNames(), theirs...)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(v.schema.publications)) {
		if slices.Contains(theirs, name) {
			v.Overview.Publications = append(v.Overview.Publications, v.describePublication(v.schema.publications[name]))
		}
	}
	v.names, v.Overview.CanPublish = v.schema.columnNames(), v.db.CanCreate && !v.db.ReadOnly
	v.Overview.Heartbeats = v.heartbeatCandidates(ctx, conn)
	return v.readSizes(ctx, conn)
}

func (v *Inventory) describePublication(p *publication) report.Publication {
	described := report.Publication{Name: p.Name, AllTables: p.AllTables}
	for _, root := range v.schema.roots {
		if _, covered := p.covering(root); covered {
			described.Tables++
		}
	}
	return described
}

// readSizes measures only tables that have no statistics yet, and of those none that it would have to wait for.
func (v *Inventory) readSizes(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		SELECT c.oid, CASE
			WHEN c.relpages > 0 THEN (c.relpages::bigint + coalesce(toast.relpages, 0)) * current_setting('block_size')::bigint
			WHEN c.oid IN (SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock') THEN 0
			ELSE coalesce(pg_relation_size(c.oid), 0) END
		FROM (`+userRelations+`) c LEFT JOIN pg_class toast ON toast.oid = c.reltoastrelid`)
	v.bytes = map[uint32]int64{}
	var oid uint32
	var bytes int64
	_, err := pgx.ForEachRow(rows, []any{&oid, &bytes}, func() error {
		v.bytes[oid] = bytes
		return nil
	})
	return err
}
