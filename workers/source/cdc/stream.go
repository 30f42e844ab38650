package cdc

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// Stream implements change.Source.
func (s *Source) Stream(ctx context.Context, feed change.Feed) error {
	return s.Server.Explain(s.stream(ctx, feed))
}

func (s *Source) stream(parent context.Context, feed change.Feed) error {
	pace := &pacer{}
	socket, err := s.startReplication(parent, pace.beneath(s.Server))
	if err != nil {
		return err
	}
	pace.streaming = true
	ctx, stop := context.WithCancelCause(parent)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		stop(s.reportStatus(ctx, socket))
		_ = socket.Close() // This is what interrupts the read.
	})
	defer reporting.Wait()
	defer stop(nil)
	err = s.receive(ctx, socket, pace, &decoder{source: s, feed: feed, bindings: map[uint32]*binding{}})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// startReplication takes the socket from the driver, so that status can be written while a read is under way.
func (s *Source) startReplication(ctx context.Context, server pgsql.Server) (net.Conn, error) {
	conn, err := server.ConnectReplication(ctx, pgsql.Settings{"wal_sender_timeout": "60s"})
	if err != nil {
		return nil, err
	}
	if err := conn.SyncConn(ctx); err != nil {
		pgsql.Close(conn)
		return nil, err
	}
	taken, err := conn.Hijack()
	if err != nil {
		pgsql.Close(conn)
		return nil, err
	}
	command := fmt.Sprintf("START_REPLICATION SLOT %s LOGICAL %s (proto_version '1', publication_names %s)",
		s.slotName(), pglogrepl.LSN(s.start), pgsql.PlainLiteral(pgsql.IdentList("", s.publicationNames())))
	if err := send(taken.Conn, &pgproto3.Query{String: command}); err != nil {
		_ = taken.Conn.Close()
		return nil, err
	}
	return taken.Conn, nil
}

func (s *Source) receive(ctx context.Context, socket net.Conn, pace *pacer, d *decoder) error {
	frontend := pgproto3.NewFrontend(socket, nil)
	for {
		message, err := frontend.Receive()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.CopyData:
			err = s.handleData(ctx, message.Data, d)
			pace.behind = sentLate(message.Data, d.time)
		case *pgproto3.ErrorResponse:
			err = streamError(pgconn.ErrorResponseToPgError(message))
		case *pgproto3.NoticeResponse:
			// From PostgreSQL 18 on, a missing publication is only a warning, and its changes are left out.
			if message.Routine == "LoadPublications" {
				err = errPublicationReplaced
			}
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			err = errors.New("the server ended the stream, as it does when it shuts down")
		}
		if err != nil {
			return err
		}
	}
}

func streamError(refusal *pgconn.PgError) error {
	if refusal.Routine == "get_publication_oid" {
		return errPublicationReplaced
	}
	return refusal
}

const xlogHeaderSize = 25

// sentLate is how long after its commit the server sent a change, by the server's own clock.
func sentLate(data []byte, committed int64) time.Duration {
	if data[0] != pglogrepl.XLogDataByteID {
		return 0
	}
	sent := int64(binary.BigEndian.Uint64(data[xlogHeaderSize-8:])) + postgresEpoch
	return time.Duration(sent-committed) * time.Microsecond
}

func (s *Source) handleData(ctx context.Context, data []byte, d *decoder) error {
	switch data[0] {
	case pglogrepl.XLogDataByteID:
		return d.decode(ctx, data[xlogHeaderSize:])
	case pglogrepl.PrimaryKeepaliveMessageByteID:
		keepalive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data[1:])
		if err != nil {
			return err
		}
		if !d.inTransaction {
			d.feed.Reach(change.Offset(keepalive.ServerWALEnd))
		}
		if keepalive.ReplyRequested {
			s.requestStatus()
		}
		return nil
	default:
		return fmt.Errorf("unknown replication message %q", data[0])
	}
}
