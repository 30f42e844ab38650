package cdc

import (
	"bufio"
	"context"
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

const (
	readBufferSize = 256 << 10
	// fillPause lets the socket fill while the target is busy anyway. An eager reader makes the source's sender
	// wake it for every message, which costs more than decoding does.
	fillPause = time.Millisecond
	// silenceLimit is generous, since a healthy sender says nothing while it works through a large transaction.
	silenceLimit = 5 * time.Minute
)

// Stream implements change.Source.
func (s *Source) Stream(ctx context.Context, feed change.Feed) error {
	return s.Server.Explain(s.stream(ctx, feed))
}

func (s *Source) stream(parent context.Context, feed change.Feed) error {
	socket, err := s.startReplication(parent)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(parent)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		stop(s.reportStatus(ctx, socket))
		_ = socket.Close() // This is what interrupts the read.
	})
	defer reporting.Wait()
	defer stop(nil)
	err = s.receive(ctx, socket, &decoder{source: s, feed: feed, bindings: map[uint32]*binding{}})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// startReplication takes the socket from the driver, so that status can be written while a read is under way.
func (s *Source) startReplication(ctx context.Context) (net.Conn, error) {
	conn, err := s.Server.ConnectReplication(ctx, pgsql.Settings{"wal_sender_timeout": "60s"})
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

func (s *Source) receive(ctx context.Context, socket net.Conn, d *decoder) error {
	frontend := pgproto3.NewFrontend(bufio.NewReaderSize(&pacedReader{socket: socket, feed: d.feed}, readBufferSize), nil)
	for {
		message, err := frontend.Receive()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.CopyData:
			err = s.handleData(ctx, message.Data, d)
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

type pacedReader struct {
	socket  net.Conn
	feed    change.Feed
	drained bool
}

func (r *pacedReader) Read(buffer []byte) (int, error) {
	if r.drained && r.feed.Backlogged() {
		time.Sleep(fillPause)
	}
	if err := r.socket.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
		return 0, err
	}
	n, err := r.socket.Read(buffer)
	// A whole TLS record, or more, says that there may be more to read at once.
	r.drained = n < 8<<10
	return n, err
}
