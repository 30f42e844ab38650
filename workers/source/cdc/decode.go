package cdc

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/jackc/pglogrepl"

	"tailrace/workers/change"
)

// decoder turns pgoutput's messages, protocol 1, into records.
type decoder struct {
	source   *Source
	feed     change.Feed
	bindings map[uint32]*binding

	inTransaction bool
	position      change.Position
	time          int64

	tuples tupleReader
}

func (d *decoder) decode(ctx context.Context, message []byte) error {
	body := message[1:]
	switch kind := pglogrepl.MessageType(message[0]); kind {
	case pglogrepl.MessageTypeBegin:
		d.inTransaction = true
		d.position = change.Position{Commit: change.Offset(binary.BigEndian.Uint64(body))}
		d.time = int64(binary.BigEndian.Uint64(body[8:])) + postgresEpoch
	case pglogrepl.MessageTypeCommit:
		d.inTransaction = false
		d.feed.Reach(change.Offset(binary.BigEndian.Uint64(body[9:])))
	case pglogrepl.MessageTypeRelation:
		announced := new(pglogrepl.RelationMessage)
		if err := announced.Decode(body); err != nil {
			return err
		}
		d.bindings[announced.RelationID] = &binding{announced: announced}
	case pglogrepl.MessageTypeInsert:
		return d.decodeRow(ctx, change.Insert, body)
	case pglogrepl.MessageTypeUpdate:
		return d.decodeRow(ctx, change.Update, body)
	case pglogrepl.MessageTypeDelete:
		return d.decodeRow(ctx, change.Delete, body)
	case pglogrepl.MessageTypeTruncate:
		return d.decodeTruncate(ctx, body)
	case pglogrepl.MessageTypeType, pglogrepl.MessageTypeOrigin, pglogrepl.MessageTypeStreamAbort:
		// The catalog has the types. PostgreSQL 18 can send a stream abort for a transaction that it never streamed.
	default:
		return &change.Fault{
			Cause: fmt.Sprintf("The source sent a message of the unknown type %q.", byte(kind)),
			Fix:   "Upgrade Tailrace.",
		}
	}
	return nil
}

func (d *decoder) decodeRow(ctx context.Context, op change.Op, body []byte) error {
	b, err := d.bind(ctx, binary.BigEndian.Uint32(body))
	if err != nil || b.plan == nil || b.shape.InsertOnly && op != change.Insert {
		return err
	}
	record := change.Record{Op: change.Gap, Shape: b.shape}
	if b.places != nil {
		if before, after, whole := d.tuples.read(op, body[4:], b); whole {
			record.Op, record.Before, record.After = op, before, after
		}
	}
	return d.emit(ctx, record)
}

// decodeTruncate makes one record for each table. Where only some partitions were emptied, the target cannot tell
// which rows they held.
func (d *decoder) decodeTruncate(ctx context.Context, body []byte) error {
	var message pglogrepl.TruncateMessage
	if err := message.Decode(body); err != nil {
		return err
	}
	seen := map[uint32]bool{}
	for _, oid := range message.RelationIDs {
		b, err := d.bind(ctx, oid)
		if err != nil {
			return err
		}
		if b.plan == nil || seen[b.shape.ID] {
			continue
		}
		seen[b.shape.ID] = true
		record := change.Record{Op: change.Truncate, Shape: b.shape}
		spared := func(r *relation) bool { return !slices.Contains(message.RelationIDs, r.OID) }
		if spared(b.plan.root) && slices.ContainsFunc(b.plan.leaves, spared) {
			record.Op = change.Gap
		}
		if err := d.emit(ctx, record); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) emit(ctx context.Context, record change.Record) error {
	record.Position, record.Time = d.position, d.time
	d.position.Ordinal++
	return d.feed.Add(ctx, record)
}
