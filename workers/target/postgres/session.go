package postgres

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// Past these, queued statements are sent without waiting for the commit.
	mostQueuedBytes      = 1 << 20
	mostQueuedStatements = 2000
	// mostPrepared bounds the plans that the target's backend keeps.
	mostPrepared = 5000
)

// useRolesSearchPath is for the target's own triggers and checks, which may name things without their schema.
const useRolesSearchPath = "SET LOCAL search_path TO DEFAULT"

var (
	opening      = []string{"BEGIN", "SET CONSTRAINTS ALL DEFERRED", useRolesSearchPath}
	binaryParams = []int16{pgx.BinaryFormatCode}
)

type statement struct {
	sql    string
	params [][]byte
	// table is blamed if the statement fails.
	table *table
	// expect, if set, is how many rows the statement has to find. If it does not, the error is otherwise, or else
	// that the table lacks rows.
	expect    int
	otherwise error
}

// session sends a transaction's statements in as few round trips as it can.
type session struct {
	conn     *pgconn.PgConn
	prepared map[string]*pgconn.StatementDescription
	inFlight bool

	batch  *pgconn.Batch
	queued []statement
	size   int
}

func newSession(conn *pgconn.PgConn) *session {
	return &session{conn: conn, prepared: map[string]*pgconn.StatementDescription{}, batch: &pgconn.Batch{}}
}

func (s *session) begin(ctx context.Context) error {
	if s.inFlight {
		return nil
	}
	s.inFlight = true
	for _, sql := range opening {
		if err := s.queue(ctx, statement{sql: sql}); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) queue(ctx context.Context, statements ...statement) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	for _, next := range statements {
		description, err := s.prepare(ctx, next.sql)
		if err != nil {
			return next.table.blame(err)
		}
		s.batch.ExecStatement(description, next.params, binaryParams, nil)
		for _, param := range next.params {
			s.size += len(param)
		}
		next.params = nil
		s.queued = append(s.queued, next)
	}
	if s.size < mostQueuedBytes && len(s.queued) < mostQueuedStatements {
		return nil
	}
	return s.send(ctx)
}

func (s *session) prepare(ctx context.Context, sql string) (description *pgconn.StatementDescription, err error) {
	if description = s.prepared[sql]; description != nil {
		return description, nil
	}
	if description, err = s.conn.Prepare(ctx, "write"+strconv.Itoa(len(s.prepared)), sql, nil); err == nil {
		s.prepared[sql] = description
	}
	return description, err
}

// send runs what is queued, inside the transaction, and checks each result.
func (s *session) send(ctx context.Context) error {
	if err := s.begin(ctx); err != nil || len(s.queued) == 0 {
		return err
	}
	results, queued := s.conn.ExecBatch(ctx, s.batch), s.queued
	s.discard()
	for _, sent := range queued {
		if !results.NextResult() {
			return sent.table.blame(results.Close())
		}
		tag, err := results.ResultReader().Close()
		if err == nil {
			err = sent.check(tag)
		}
		if err != nil {
			_ = results.Close() // It can only repeat the error, or report one that followed from it.
			return sent.table.blame(err)
		}
	}
	return results.Close()
}

func (s statement) check(tag pgconn.CommandTag) error {
	switch {
	case s.expect == 0 || tag.RowsAffected() == int64(s.expect):
		return nil
	case s.otherwise != nil:
		return s.otherwise
	default:
		return s.table.lacksRows()
	}
}

func (s *session) discard() {
	s.batch, s.queued, s.size = &pgconn.Batch{}, nil, 0
}

func (s *session) commit(ctx context.Context) error {
	if err := s.send(ctx); err != nil {
		return err
	}
	s.inFlight = false
	if err := s.conn.Exec(ctx, "COMMIT").Close(); err != nil || len(s.prepared) < mostPrepared {
		return err
	}
	for sql, description := range s.prepared {
		delete(s.prepared, sql)
		if err := s.conn.Deallocate(ctx, description.Name); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) rollback(ctx context.Context) error {
	s.discard()
	s.inFlight = false
	return s.conn.Exec(ctx, "ROLLBACK").Close()
}
