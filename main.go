// Tailrace keeps PostgreSQL tables flowing into other databases.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"tailrace/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A later signal ends the process at once. The delay is for wrappers that pass the same one on twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
