package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// loader implements change.Loader.
type loader struct{ *Target }

func (l loader) Close() { l.loaders.Close() }

// transact runs work in a fenced transaction beside the stream's.
func (l loader) transact(ctx context.Context, work func(pgx.Tx) error) error {
	settings := []string{"SET CONSTRAINTS ALL DEFERRED", useRolesSearchPath}
	if l.skipsTriggers {
		settings = append(settings, "SET LOCAL session_replication_role = replica")
	}
	return l.loaders.Use(ctx, func(conn *pgx.Conn) error {
		return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			if err := pgsql.ExecAll(ctx, conn, settings); err != nil {
				return err
			}
			if err := work(tx); err != nil {
				return err
			}
			return l.checkFence(ctx, conn)
		})
	})
}

// Begin implements change.Loader.
func (l loader) Begin(ctx context.Context, group []change.TableState) (change.Load, error) {
	begun := &load{loader: l}
	err := l.transact(ctx, func(tx pgx.Tx) error {
		if err := pgsql.ExecAll(ctx, tx.Conn(), beforeDDL); err != nil {
			return err
		}
		for i := range group {
			table, err := l.prepare(ctx, tx, &group[i])
			if err != nil {
				return &change.TableError{Table: group[i].Shape.Name, Err: err}
			}
			begun.tables = append(begun.tables, table)
		}
		return begun.makeRoom(ctx, tx)
	})
	return begun, err
}

// prepare claims a table, and plans again after each round of DDL, since one change can call for another.
func (l loader) prepare(ctx context.Context, tx pgx.Tx, state *change.TableState) (*loading, error) {
	const rounds = 4
	for round := range rounds {
		site, err := l.surveySite(ctx, tx, []*change.TableState{state})
		if err != nil {
			return nil, err
		}
		p, err := site.plan(state, true)
		if err != nil {
			return nil, err
		}
		hasRows, err := p.hasRows(ctx, tx.Conn())
		if err != nil {
			return nil, err
		}
		settled := len(p.statements) == 0 && len(p.retypes) == 0
		// The same expression can print differently on two versions, which no DDL settles.
		if p.claimed && p.claim.Active && (settled || round == rounds-1) {
			return &loading{table: newTable(p, l.skipsTriggers), plan: p, hasRows: hasRows}, nil
		}
		if err := p.execute(ctx, tx); err != nil {
			return nil, err
		}
		if err := p.saveClaim(ctx, tx, hasRows); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("the table kept changing while it was being prepared")
}

func (p *plan) execute(ctx context.Context, tx pgx.Tx) error {
	if err := pgsql.ExecAll(ctx, tx.Conn(), p.statements); err != nil {
		return err
	}
	for _, r := range p.retypes {
		err := pgx.BeginFunc(ctx, tx, func(savepoint pgx.Tx) error { return pgsql.ExecAll(ctx, savepoint.Conn(), []string{r.alter}) })
		code := pgsql.Code(err)
		if strings.HasPrefix(code, "22") || strings.HasPrefix(code, "23") || code == pgerrcode.UnsafeNewEnumValueUsage {
			err = pgsql.ExecAll(ctx, tx.Conn(), []string{r.setAside})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) saveClaim(ctx context.Context, tx pgx.Tx, hasRows bool) error {
	created, hadRows := p.table == nil, hasRows
	if p.claimed {
		created, hadRows = p.claim.Created, p.claim.HadRows
	}
	source := p.state.Shape.Name
	_, err := tx.Exec(ctx, `
		WITH moved AS (
			UPDATE tailrace.claims SET active = false
			WHERE (job, source_schema, source_table) = ($4, $5, $6) AND (target_schema, target_table) <> ($1, $2))
		INSERT INTO tailrace.claims VALUES ($1, $2, $3::text::regclass, $4, $5, $6, $7, $8, true)
		ON CONFLICT (target_schema, target_table) DO UPDATE
		SET (relation, job, source_schema, source_table, created, had_rows, active) = (excluded.relation, $4, $5, $6, $7, $8, true)`,
		p.name.Schema, p.name.Table, p.ident(), p.site.Server.Tag.JobID, source.Schema, source.Table, created, hadRows)
	return err
}
