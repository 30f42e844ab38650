package cdc

import (
	"context"
	"encoding/binary"
	"net"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgproto3"

	"tailrace/workers/change"
)

const (
	// statusInterval is well inside the sender's timeout. The server's own request may be stuck behind unread data.
	statusInterval = 10 * time.Second
	statusSpacing  = 50 * time.Millisecond
	writeLimit     = time.Minute
	// postgresEpoch is the start of the year 2000, in microseconds since 1970.
	postgresEpoch = 946_684_800_000_000
)

// Acknowledge implements change.Source.
func (s *Source) Acknowledge(offset change.Offset) {
	s.durable.Store(uint64(offset))
	s.requestStatus()
}

func (s *Source) requestStatus() {
	select {
	case s.acknowledged <- struct{}{}:
	default:
	}
}

// reportStatus tells the server what the target has stored, also while reading is held up. The reports that the
// clock prompts ask for a reply, which proves the connection alive.
func (s *Source) reportStatus(ctx context.Context, socket net.Conn) (err error) {
	defer change.Recover(&err)
	clock := time.NewTicker(statusInterval)
	defer clock.Stop()
	for {
		wantReply := false
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.acknowledged:
		case <-clock.C:
			wantReply = true
		}
		if err := send(socket, statusUpdate(s.durable.Load(), wantReply)); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(statusSpacing):
		}
	}
}

// statusUpdate gives the durable offset as written, flushed and applied alike.
func statusUpdate(durable uint64, wantReply bool) *pgproto3.CopyData {
	data := []byte{pglogrepl.StandbyStatusUpdateByteID}
	for _, field := range []uint64{durable, durable, durable, uint64(time.Now().UnixMicro() - postgresEpoch)} {
		data = binary.BigEndian.AppendUint64(data, field)
	}
	if wantReply {
		return &pgproto3.CopyData{Data: append(data, 1)}
	}
	return &pgproto3.CopyData{Data: append(data, 0)}
}

func send(socket net.Conn, message pgproto3.FrontendMessage) error {
	encoded, err := message.Encode(nil)
	if err != nil {
		return err
	}
	if err := socket.SetWriteDeadline(time.Now().Add(writeLimit)); err != nil {
		return err
	}
	_, err = socket.Write(encoded)
	return err
}
