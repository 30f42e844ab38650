// Package cdc reads a PostgreSQL database through logical replication with pgoutput.
package cdc

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"

	"tailrace/internal/spec"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// Config is a job's source.
type Config struct {
	Server pgsql.Server
	Spec   spec.Source
	// Written reports whether the job itself writes a schema of the given database, which it then must not read.
	Written func(databaseID, schema string) bool
	// MayRestart allows a new slot to replace one that cannot go on from the checkpoint.
	MayRestart bool
}

// catalogSettings keep the catalog's session from queueing behind the application, or waiting for a standby.
var catalogSettings = pgsql.Settings{"lock_timeout": "2s", "synchronous_commit": "local"}

// Source implements change.Source.
type Source struct {
	Config
	start change.Offset

	// mu guards the catalog's session and everything read through it.
	mu        sync.Mutex
	conn      *pgx.Conn
	chooser   *chooser
	publisher publisher
	readAt    change.Offset

	// plans is what the decoder reads, without the lock.
	plans atomic.Pointer[planSet]

	durable      atomic.Uint64
	acknowledged chan struct{}
}

// New returns a source that connects when it is opened.
func New(config Config) *Source {
	return &Source{Config: config, acknowledged: make(chan struct{}, 1)}
}

// Open implements change.Source.
func (s *Source) Open(ctx context.Context, from change.Checkpoint) (change.Opening, error) {
	opening, err := s.open(ctx, from)
	return opening, s.Server.Explain(err)
}

func (s *Source) open(ctx context.Context, from change.Checkpoint) (change.Opening, error) {
	db, err := s.connect(ctx, from)
	if err != nil {
		return change.Opening{}, err
	}
	if db.Encoding == sqlASCII {
		return change.Opening{}, errNoEncoding
	}
	if err := s.Server.Tag.EndEarlierRuns(ctx, s.conn); err != nil {
		return change.Opening{}, err
	}
	continues, err := s.continues(ctx, db, from)
	if err != nil {
		return change.Opening{}, err
	}
	if !continues {
		return s.startLog(ctx, db)
	}
	s.begin(from.Offset)
	catalog, err := s.Catalog(ctx)
	return change.Opening{Catalog: catalog}, err
}

func (s *Source) connect(ctx context.Context, from change.Checkpoint) (db pgsql.Database, err error) {
	if s.conn, err = s.Server.Connect(ctx, catalogSettings); err != nil {
		return db, err
	}
	if db, err = pgsql.Describe(ctx, s.conn); err != nil {
		return db, err
	}
	s.chooser, err = newChooser(s.Config, db, from)
	return db, err
}

// startLog makes a new slot. The publications come first: a slot cannot read WAL from before they existed.
func (s *Source) startLog(ctx context.Context, db pgsql.Database) (change.Opening, error) {
	if err := dropSlot(ctx, s.conn, s.slotName()); err != nil {
		return change.Opening{}, err
	}
	if err := s.preparePublications(ctx, db); err != nil {
		return change.Opening{}, err
	}
	publications, err := s.publicationIDs(ctx)
	if err != nil {
		return change.Opening{}, err
	}
	s.chooser.memory.Publications = publications
	catalog, err := s.Catalog(ctx)
	if err != nil {
		return change.Opening{}, err
	}
	snapshot, err := s.snapshotWithSlot(ctx, s.slotName(), false)
	if err != nil {
		return change.Opening{}, err
	}
	s.begin(snapshot.Offset())
	return change.Opening{Catalog: catalog, Snapshot: snapshot}, nil
}

func (s *Source) begin(at change.Offset) {
	s.start = at
	s.durable.Store(uint64(at))
}

// Mark implements change.Source. A committed message flushes the WAL, whose written end trails asynchronous commits.
func (s *Source) Mark(ctx context.Context) (change.Offset, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var at pglogrepl.LSN
	err := s.conn.QueryRow(ctx, "SELECT pg_logical_emit_message(true, 'tailrace', $1::text)::text", rand.Text()).Scan(&at)
	return change.Offset(at), s.Server.Explain(err)
}

// Close implements change.Source.
func (s *Source) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil {
		pgsql.Close(s.conn)
	}
}
