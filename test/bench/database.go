package main

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/privatepg"
	"tailrace/test/testenv"
)

const (
	pollInterval = 5 * time.Millisecond
	patience     = 30 * time.Minute
)

type database struct {
	server *privatepg.Server
	name   string
}

func maintenance(server *privatepg.Server) database { return database{server, "postgres"} }

func (d database) url() string { return d.server.URL(d.name) }

// recreate leaves the database empty, whether or not it was there.
func (d database) recreate(ctx context.Context) error {
	return maintenance(d.server).exec(ctx, "DROP DATABASE IF EXISTS "+d.name+" WITH (FORCE)", "CREATE DATABASE "+d.name)
}

func (d database) use(ctx context.Context, work func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, d.url())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return work(conn)
}

// exec sends each statement by itself, since some cannot run in a transaction.
func (d database) exec(ctx context.Context, statements ...string) error {
	return d.use(ctx, func(conn *pgx.Conn) error {
		for _, statement := range statements {
			if _, err := conn.Exec(ctx, statement); err != nil {
				return fmt.Errorf("%.40s: %w", statement, err)
			}
		}
		return nil
	})
}

func (d database) value(ctx context.Context, query string) (value string, err error) {
	err = d.use(ctx, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, query).Scan(&value) })
	return value, err
}

// await polls on one connection, to take as little as it can from the run that it times.
func (d database) await(ctx context.Context, condition string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return d.use(ctx, func(conn *pgx.Conn) error {
		for reached := false; ; time.Sleep(pollInterval) {
			if err := conn.QueryRow(ctx, "SELECT "+condition).Scan(&reached); err != nil || reached {
				return err
			}
		}
	})
}

// digest sums up a table's rows, in any order.
func (d database) digest(ctx context.Context, table string) (string, error) {
	return d.value(ctx, fmt.Sprintf(
		`SELECT format('%%s rows, hash %%s', count(*), sum(hashtextextended(t::text, 0))) FROM %s t`, table))
}

func (d database) pgbench(ctx context.Context, args ...string) error {
	program, err := testenv.FindTool(d.server, "pgbench")
	if err != nil {
		return err
	}
	if output, err := exec.CommandContext(ctx, program, append(args, d.url())...).CombinedOutput(); err != nil {
		return fmt.Errorf("pgbench: %w\n%s", err, output)
	}
	return nil
}
