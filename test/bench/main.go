// Bench races Tailrace against PostgreSQL's own logical replication. docs/performance.md describes the method.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

type options struct {
	Size    float64  `default:"1" help:"Fraction of the full size: 1 million rows to copy, then 100,000 (orders) or 200,000 (pgbench) transactions."`
	Repeats int      `default:"3" help:"Rounds to take the median of."`
	Rows    []string `default:"${rows}" enum:"${rows}" help:"Rows to measure, of ${enum}."`
}

// Validate is called by kong.
func (o options) Validate() error {
	if o.Size < 0.001 || o.Repeats < 1 {
		return fmt.Errorf("--size must be at least 0.001 and --repeats at least 1, not %v and %v", o.Size, o.Repeats)
	}
	return nil
}

func (o options) wants(row string) bool { return slices.Contains(o.Rows, row) }

func main() {
	var opts options
	parsed := kong.Parse(&opts, kong.Name("bench"), kong.Vars{"rows": "orders-copy,orders-backlog,pgbench-copy,pgbench-backlog"})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, opts)
	stop()
	parsed.FatalIfErrorf(err)
}

func run(ctx context.Context, opts options) error {
	track, err := openTrack(ctx)
	if err != nil {
		return err
	}
	defer track.close()

	measured := results{}
	for _, load := range []workload{orders(opts.Size), pgbench(opts.Size)} {
		if !opts.wants(load.copyRow()) && !opts.wants(load.backlogRow()) {
			continue
		}
		for number := range opts.Repeats {
			r := round{track: track, load: load, number: number, results: measured}
			if err := r.run(ctx, opts.wants(load.backlogRow())); err != nil {
				return fmt.Errorf("%s, round %d: %w", load.name, number+1, err)
			}
		}
	}
	fmt.Printf("\nPostgreSQL %s, size %v, median of %d. A ratio above 1 means that Tailrace is faster.\n\n",
		track.version, opts.Size, opts.Repeats)
	return measured.print(os.Stdout, opts.Rows)
}
