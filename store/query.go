package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// querier is a pool, a connection or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// all reads each row into a struct whose fields are in the order of the columns.
func all[T any](ctx context.Context, db querier, sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// one is all for a single row.
func one[T any](ctx context.Context, db querier, sql string, args ...any) (T, error) {
	found, err := all[T](ctx, db, sql, args...)
	if len(found) > 0 {
		return found[0], nil
	}
	if err == nil {
		err = ErrNotFound
	}
	var none T
	return none, err
}
