package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// view implements change.View.
type view struct {
	Config
	conn *pgx.Conn
}

// View implements change.Target. It also works on a target that is not open.
func (t *Target) View(ctx context.Context) (change.View, error) {
	conn, err := t.Server.Connect(ctx, loaderSettings)
	if err != nil {
		return nil, err
	}
	// The first query is what fixes the snapshot.
	if err := pgsql.ExecAll(ctx, conn, []string{pgsql.BeginReading, "SELECT", "SAVEPOINT clean"}); err != nil {
		pgsql.Close(conn)
		return nil, t.Server.Explain(err)
	}
	return &view{Config: t.Config, conn: conn}, nil
}

func (v *view) Close() { pgsql.Close(v.conn) }

// read returns to the savepoint afterwards, which frees the table's lock and clears any error.
func (v *view) read(ctx context.Context, shape *change.Shape, use func(from string) error) error {
	name := v.TargetName(shape.Name)
	var partitioned bool
	err := v.conn.QueryRow(ctx, "SELECT relkind = 'p' FROM pg_class WHERE oid = $1::text::regclass", pgsql.TableIdent(name)).Scan(&partitioned)
	if err == nil {
		err = use(pgsql.Rows(name, partitioned))
	}
	_, _ = v.conn.Exec(ctx, "ROLLBACK TO clean") // If this fails, so does the next read.
	return v.Server.Explain(err)
}

func (v *view) Sums(ctx context.Context, shape *change.Shape, ranges int) (sums map[int]change.Sum, err error) {
	err = v.read(ctx, shape, func(from string) error {
		sums, err = pgsql.Sums(ctx, v.conn, from, shape, ranges)
		return err
	})
	return sums, err
}

func (v *view) KeySums(ctx context.Context, shape *change.Shape, ranges int, chosen []int) (sums map[string]change.Sum, err error) {
	err = v.read(ctx, shape, func(from string) error {
		sums, err = pgsql.KeySums(ctx, v.conn, from, shape, ranges, chosen)
		return err
	})
	return sums, err
}
