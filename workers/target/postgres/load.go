package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// load implements change.Load.
type load struct {
	loader loader
	tables []*loading
}

// loading is one table of a load.
type loading struct {
	*table
	plan    *plan
	hasRows bool
	// staging takes the rows of a table that readers rely on. It is empty if they go straight in.
	staging string
	written atomic.Int64
}

// precious tables hold more than an unfinished first copy.
func (t *loading) precious() bool {
	return t.hasRows && (t.plan.state.Streamed || t.plan.claim.HadRows)
}

// makeRoom stages the whole group if it has to stage any of it, since a child's rows need their parents.
func (l *load) makeRoom(ctx context.Context, tx pgx.Tx) error {
	var statements []string
	staged := slices.ContainsFunc(l.tables, (*loading).precious)
	for _, t := range slices.Backward(l.tables) {
		switch {
		case t.partial:
		case staged:
			t.staging = pgsql.Ident(pgsql.OwnSchema, l.loader.Server.Tag.Prefix()+"_"+strings.ToLower(rand.Text()[:12]))
			statements = append(statements, fmt.Sprintf("CREATE UNLOGGED TABLE %s AS SELECT %s FROM %s WITH NO DATA",
				t.staging, pgsql.IdentList("", t.names), t.rows))
		case t.hasRows && t.plan.table.Owned && !t.plan.table.ForeignKeys:
			statements = append(statements, "TRUNCATE "+t.rows)
		case t.hasRows:
			statements = append(statements, "DELETE FROM "+t.rows)
		}
	}
	return pgsql.ExecAll(ctx, tx.Conn(), statements)
}

func (l *load) find(name change.Name) *loading {
	return l.tables[slices.IndexFunc(l.tables, func(t *loading) bool { return t.source == name })]
}

// Accepts implements change.Load. Rows that refer to rows of their own table have to arrive in one statement.
func (l *load) Accepts(name change.Name) (change.Format, bool) {
	t := l.find(name)
	parallel := t.staging != "" || !t.linked
	for _, column := range t.plan.state.Shape.Columns {
		if !sharesBinary(column.Type, t.plan.table.column(column.Name).typ) {
			return change.Text, parallel
		}
	}
	return change.Binary, parallel
}

// Write implements change.Load.
func (l *load) Write(ctx context.Context, name change.Name, rows change.Rows) error {
	t := l.find(name)
	format, _ := l.Accepts(name)
	into := t.ident
	if t.staging != "" {
		into = t.staging
	}
	return l.loader.transact(ctx, func(tx pgx.Tx) error {
		written, err := copyIn(ctx, tx.Conn().PgConn(), into, t.names, format, rows)
		t.written.Add(written)
		return err
	})
}

// Finish implements change.Load.
func (l *load) Finish(ctx context.Context) error {
	return l.loader.transact(ctx, func(tx pgx.Tx) error {
		var staged []*loading
		var addKeys []string
		for _, t := range l.tables {
			if t.staging != "" {
				if err := t.checkStaging(ctx, tx); err != nil {
					return err
				}
				staged = append(staged, t)
			}
			if addKey := t.plan.addKeySQL(); addKey != "" {
				addKeys = append(addKeys, addKey)
			}
		}
		return pgsql.ExecAll(ctx, tx.Conn(), append(mergeSQL(staged), addKeys...))
	})
}

// checkStaging notices that a crash of the target has emptied the unlogged table, before a merge deletes every row.
func (t *loading) checkStaging(ctx context.Context, tx pgx.Tx) error {
	var present int64
	if err := tx.QueryRow(ctx, "SELECT count(*) FROM "+t.staging, pgx.QueryExecModeExec).Scan(&present); err != nil {
		return err
	}
	if present != t.written.Load() {
		return errors.New("the staging table lost rows, as it does when the server crashes")
	}
	return nil
}

// Close implements change.Load. Whatever it cannot drop now goes when the job next opens the target.
func (l *load) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for _, t := range l.tables {
		if t.staging != "" {
			_ = l.loader.loaders.Use(ctx, func(conn *pgx.Conn) error {
				return pgsql.ExecAll(ctx, conn, []string{"DROP TABLE IF EXISTS " + t.staging})
			})
		}
	}
}

func (c Config) dropStaging(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		SELECT format('DROP TABLE IF EXISTS tailrace.%I', relname) FROM pg_class
		WHERE relnamespace = 'tailrace'::regnamespace AND relkind = 'r' AND starts_with(relname::text, $1)`, c.Server.Tag.Prefix())
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	return pgsql.ExecAll(ctx, conn, statements)
}
