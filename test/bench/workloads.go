package main

import (
	"context"
	_ "embed"
	"fmt"
	"strconv"
)

//go:embed orders.sql
var ordersSQL string

// workload is a schema, the rows of its first copy, and a backlog of changes to them.
type workload struct {
	name                string
	tables              []string
	create, fill, churn func(context.Context, database) error
}

func (w workload) copyRow() string    { return w.name + "-copy" }
func (w workload) backlogRow() string { return w.name + "-backlog" }

// orders has wide rows, and changes that rarely meet on a key.
func orders(size float64) workload {
	return workload{
		name:   "orders",
		tables: []string{"orders"},
		create: sql(ordersSQL),
		fill:   sql(fmt.Sprintf("CALL add_orders(0, %d)", scaled(1_000_000, size))),
		churn:  sql(fmt.Sprintf("CALL churn(%d)", scaled(100_000, size))),
	}
}

// pgbench has tiny transactions on hot rows.
func pgbench(size float64) workload {
	const clients = 4
	return workload{
		name:   "pgbench",
		tables: []string{"pgbench_accounts", "pgbench_branches", "pgbench_tellers", "pgbench_history"},
		create: pgbenchWith("--initialize", "--init-steps=tp"),
		fill:   pgbenchWith("--initialize", "--init-steps=G", "--scale="+strconv.Itoa(scaled(10, size))),
		churn: pgbenchWith("--no-vacuum", "--protocol=prepared", "--client="+strconv.Itoa(clients),
			"--transactions="+strconv.Itoa(scaled(200_000/clients, size))),
	}
}

func scaled(full int, size float64) int { return max(1, int(float64(full)*size)) }

func sql(statements ...string) func(context.Context, database) error {
	return func(ctx context.Context, db database) error { return db.exec(ctx, statements...) }
}

func pgbenchWith(args ...string) func(context.Context, database) error {
	return func(ctx context.Context, db database) error { return db.pgbench(ctx, args...) }
}
