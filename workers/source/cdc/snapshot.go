package cdc

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// slotSettings bound the wait for open transactions, which a new slot has to see end.
var slotSettings = pgsql.Settings{"lock_timeout": "10min"}

// readerSettings keep a reader to one backend, and out of the queue behind a migration.
var readerSettings = pgsql.Settings{"lock_timeout": "1s", "max_parallel_workers_per_gather": "0"}

// snapshot implements change.Snapshot.
type snapshot struct {
	source *Source
	offset change.Offset
	// name is what readers import. The lookout's session keeps it alive.
	name    string
	readers *pgsql.Pool
	lookout *lookout
}

// Snapshot implements change.Source. A slot is the only thing that ties a snapshot to an exact place in the log.
func (s *Source) Snapshot(ctx context.Context) (change.Snapshot, error) {
	taken, err := s.snapshotWithSlot(ctx, s.slotName()+"_"+strings.ToLower(rand.Text()[:8]), true)
	if err != nil {
		return nil, s.Server.Explain(err)
	}
	return taken, nil
}

func (s *Source) snapshotWithSlot(ctx context.Context, slot string, temporary bool) (*snapshot, error) {
	conn, err := s.Server.ConnectReplication(ctx, slotSettings)
	if err != nil {
		return nil, err
	}
	defer pgsql.Close(conn)
	made, err := pglogrepl.CreateReplicationSlot(ctx, conn, slot, "pgoutput",
		pglogrepl.CreateReplicationSlotOptions{Temporary: temporary, SnapshotAction: "EXPORT_SNAPSHOT"})
	if err != nil {
		return nil, err
	}
	offset, err := pglogrepl.ParseLSN(made.ConsistentPoint)
	if err != nil {
		return nil, err
	}
	taken, err := s.hold(ctx, change.Offset(offset), importing(made.SnapshotName))
	if err != nil {
		return nil, err
	}
	if temporary {
		// Closing the session drops the slot too, but perhaps not before the next snapshot needs its place.
		_ = pglogrepl.DropReplicationSlot(ctx, conn, slot, pglogrepl.DropReplicationSlotOptions{})
	}
	return taken, nil
}

// Present freezes the tables of a job that is not running, at no particular offset and with no change to the source.
func (s *Source) Present(ctx context.Context, from change.Checkpoint) (change.Snapshot, *change.Catalog, error) {
	if _, err := s.connect(ctx, from); err != nil {
		return nil, nil, s.Server.Explain(err)
	}
	set, err := s.refresh(ctx)
	if err != nil {
		return nil, nil, s.Server.Explain(err)
	}
	taken, err := s.hold(ctx, 0, []string{pgsql.BeginReading})
	if err != nil {
		return nil, nil, s.Server.Explain(err)
	}
	return taken, set.catalog, nil
}

// hold exports a snapshot again from an ordinary session, which frees the one that made it.
func (s *Source) hold(ctx context.Context, offset change.Offset, begin []string) (*snapshot, error) {
	holder, err := s.Server.Connect(ctx, nil)
	if err != nil {
		return nil, err
	}
	taken := &snapshot{source: s, offset: offset, readers: &pgsql.Pool{Server: s.Server, Settings: readerSettings}}
	if err = pgsql.ExecAll(ctx, holder, begin); err == nil {
		err = holder.QueryRow(ctx, "SELECT pg_export_snapshot()").Scan(&taken.name)
	}
	if err != nil {
		pgsql.Close(holder)
		return nil, err
	}
	taken.lookout = startLookout(context.WithoutCancel(ctx), holder)
	return taken, nil
}

func importing(name string) []string {
	return []string{pgsql.BeginReading, "SET TRANSACTION SNAPSHOT " + pgsql.Literal(name)}
}

func (s *snapshot) Offset() change.Offset { return s.offset }

func (s *snapshot) Close() {
	s.lookout.stop()
	s.readers.Close()
}

var (
	errTableChanged = errors.New("the table was altered, truncated or replaced while it was being read")
	errSnapshotLost = errors.New("the source's snapshot was lost")
)

// read runs use in the snapshot, once the table is locked and proved to be the one that the shape describes.
func (s *snapshot) read(ctx context.Context, shape *change.Shape, use func(conn *pgx.Conn, p *plan) error) error {
	p := s.source.plans.Load().byRelation[shape.ID]
	if p == nil || p.shape.Layout != shape.Layout {
		return errTableChanged
	}
	return s.readers.Use(ctx, func(conn *pgx.Conn) error {
		return s.lookout.guard(conn.PgConn(), func() error {
			if pgsql.ExecAll(ctx, conn, importing(s.name)) != nil {
				return errSnapshotLost
			}
			if err := lockAndProve(ctx, conn, p); err != nil {
				return err
			}
			if err := use(conn, p); err != nil {
				return err
			}
			_, err := conn.Exec(ctx, "COMMIT")
			return err
		})
	})
}

// lockAndProve guards against what a snapshot does not cover: names resolve in today's catalog, and a rewritten
// table looks empty. The empty query takes the lock, which LOCK TABLE cannot do under column grants.
func lockAndProve(ctx context.Context, conn *pgx.Conn, p *plan) error {
	result := conn.PgConn().ExecParams(ctx, p.selectSQL()+" LIMIT 0", nil, nil, nil, nil)
	same := true
	for i, field := range result.FieldDescriptions() {
		a := p.root.column(p.shape.Columns[i].Name)
		same = same && field.TableOID == p.root.OID && int(field.TableAttributeNumber) == a.Number
	}
	_, err := result.Close()
	switch pgsql.Code(err) {
	case pgerrcode.UndefinedTable, pgerrcode.UndefinedColumn, pgerrcode.InvalidSchemaName:
		return errTableChanged
	}
	if err != nil {
		return err
	}
	var intact int
	err = conn.QueryRow(ctx, "SELECT count(*) FROM pg_class WHERE oid = ANY($1) AND relfilenode = pg_relation_filenode(oid)",
		p.leafOIDs()).Scan(&intact)
	if err == nil && (!same || intact != len(p.leaves)) {
		return errTableChanged
	}
	return err
}

func (p *plan) from() string { return pgsql.Rows(p.root.name(), p.root.Partitioned) }

func (p *plan) selectSQL() string {
	return "SELECT " + pgsql.IdentList("", p.shape.ColumnNames()) + " FROM " + p.from()
}

func (p *plan) leafOIDs() []uint32 {
	oids := make([]uint32, len(p.leaves))
	for i, leaf := range p.leaves {
		oids[i] = leaf.OID
	}
	return oids
}
