package pgsql

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
)

// Sums checksums the rows that from names, by range. See change.Summer.
func Sums(ctx context.Context, conn *pgx.Conn, from string, shape *change.Shape, ranges int) (map[int]change.Sum, error) {
	query := fmt.Sprintf(`SELECT %s, count(*), sum(%s)::text FROM %s t GROUP BY 1`,
		rangeOf(shape, ranges), hash(shape.ColumnNames()), from)
	return collectSums[int](ctx, conn, query)
}

// KeySums checksums the rows in the chosen ranges, by key. See change.Summer.
func KeySums(
	ctx context.Context, conn *pgx.Conn, from string, shape *change.Shape, ranges int, chosen []int,
) (map[string]change.Sum, error) {
	key := "'row ' || to_hex(" + hash(shape.ColumnNames()) + ")"
	if len(shape.Key) > 0 {
		key = RowText("t.", shape.KeyNames())
	}
	query := fmt.Sprintf(`SELECT %s, count(*), sum(%s)::text FROM %s t WHERE %s = ANY($1::bigint[]) GROUP BY 1`,
		key, hash(shape.ColumnNames()), from, rangeOf(shape, ranges))
	return collectSums[string](ctx, conn, query, chosen)
}

func rangeOf(shape *change.Shape, ranges int) string {
	identifying := shape.KeyNames()
	if len(identifying) == 0 {
		identifying = shape.ColumnNames()
	}
	return fmt.Sprintf("abs(%s %% %d)", hash(identifying), ranges)
}

// hash gives the same 64 bits in every encoding, version and byte order, which the built-in hashes do not promise.
func hash(columns []string) string {
	return "('x' || encode(substr(sha256(convert_to(" + RowText("t.", columns) + ", 'UTF8')), 1, 8), 'hex'))::bit(64)::bigint"
}

func collectSums[K comparable](ctx context.Context, conn *pgx.Conn, query string, args ...any) (map[K]change.Sum, error) {
	sums := map[K]change.Sum{}
	var key K
	var sum change.Sum
	rows, _ := conn.Query(ctx, query, args...)
	_, err := pgx.ForEachRow(rows, []any{&key, &sum.Rows, &sum.Hash}, func() error {
		sums[key] = sum
		return nil
	})
	return sums, err
}
