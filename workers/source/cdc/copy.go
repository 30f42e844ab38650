package cdc

import (
	"context"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// blocksPerPart is about 32 MB. Below it, another pair of sessions costs more than it gains.
const blocksPerPart = 4096

// Split implements change.Snapshot, by ranges of blocks, which need no key and no index. Through a partitioned
// table, a range covers those blocks of every partition.
func (s *snapshot) Split(ctx context.Context, shape *change.Shape, most int) ([]change.Part, error) {
	var longest, total int
	err := s.read(ctx, shape, func(conn *pgx.Conn, p *plan) error {
		// Column grants do not cover ctid.
		return conn.QueryRow(ctx, `
			SELECT coalesce(max(blocks), 0), coalesce(sum(blocks), 0)::bigint FROM (
				SELECT pg_relation_size(leaf) / current_setting('block_size')::int AS blocks FROM unnest($1::oid[]) leaf
				WHERE has_table_privilege($2::oid, 'SELECT')) sizes`, p.leafOIDs(), p.root.OID).Scan(&longest, &total)
	})
	if err != nil {
		return nil, err
	}
	count := max(1, min(most, longest, total/blocksPerPart))
	parts := make([]change.Part, count)
	for i := range parts {
		where := ""
		if count > 1 {
			where = fmt.Sprintf(" WHERE ctid >= '(%d,0)'", longest*i/count)
		}
		if i < count-1 {
			where += fmt.Sprintf(" AND ctid < '(%d,0)'", longest*(i+1)/count)
		}
		parts[i] = s.part(shape, where)
	}
	return parts, nil
}

func (s *snapshot) part(shape *change.Shape, where string) change.Part {
	return func(ctx context.Context, format change.Format, use func(change.Rows) error) error {
		return s.read(ctx, shape, func(conn *pgx.Conn, p *plan) error {
			code := int16(pgx.TextFormatCode)
			if format == change.Binary {
				code = pgx.BinaryFormatCode
			}
			result := conn.PgConn().ExecParams(ctx, p.selectSQL()+where, nil, nil, nil, []int16{code})
			if err := use(s.rows(result)); err != nil {
				return err
			}
			_, err := result.Close()
			return err
		})
	}
}

func (s *snapshot) rows(result *pgconn.ResultReader) change.Rows {
	var row change.Row
	return func() (change.Row, error) {
		if !result.NextRow() {
			if _, err := result.Close(); err != nil {
				return nil, s.source.Server.Explain(err)
			}
			return nil, io.EOF
		}
		row = row[:0]
		for _, value := range result.Values() {
			cell := change.Cell{Data: value}
			if value == nil {
				cell.Presence = change.Null
			}
			row = row.Append(cell)
		}
		return row, nil
	}
}

// Sums implements change.Summer.
func (s *snapshot) Sums(ctx context.Context, shape *change.Shape, ranges int) (sums map[int]change.Sum, err error) {
	err = s.read(ctx, shape, func(conn *pgx.Conn, p *plan) error {
		sums, err = pgsql.Sums(ctx, conn, p.from(), shape, ranges)
		return err
	})
	return sums, err
}

// KeySums implements change.Summer.
func (s *snapshot) KeySums(ctx context.Context, shape *change.Shape, ranges int, chosen []int) (sums map[string]change.Sum, err error) {
	err = s.read(ctx, shape, func(conn *pgx.Conn, p *plan) error {
		sums, err = pgsql.KeySums(ctx, conn, p.from(), shape, ranges, chosen)
		return err
	})
	return sums, err
}
