package e2e

import (
	"context"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/child"
	"tailrace/test/testenv"
)

func pgbench(t *testing.T, db *testenv.Database, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), db.Cluster.Tool(t, "pgbench"), append(args, db.URL)...)
}

// startPgbench runs pgbench until the function that it returns is called.
func startPgbench(t *testing.T, db *testenv.Database) (stop func()) {
	t.Helper()
	load, err := child.Start(pgbench(t, db, "--no-vacuum", "--client=2", "--rate=300", "--time=86400"), syscall.SIGKILL)
	require.NoError(t, err)
	return func() {
		require.ErrorContains(t, load.End(syscall.SIGKILL), "killed", "pgbench had stopped by itself")
		db.Await(`SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'pgbench'`)
	}
}

// watchBalances keeps checking that the target shows only whole transactions. Stopping it returns the number of
// different states that it saw.
func watchBalances(t *testing.T, db *testenv.Database) (stop func() int) {
	t.Helper()
	const sums = `SELECT (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers),
		(SELECT sum(bbalance) FROM pgbench_branches), (SELECT coalesce(sum(delta), 0) FROM pgbench_history)`
	conn, seen, stopped := db.Connect(), map[int64]bool{}, make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer close(stopped)
		for {
			var accounts, tellers, branches, history int64
			err := conn.QueryRow(ctx, sums).Scan(&accounts, &tellers, &branches, &history)
			if ctx.Err() != nil || !assert.NoError(t, err) ||
				!assert.Equal(t, []int64{accounts, accounts, accounts}, []int64{tellers, branches, history}, "a reader saw part of a transaction") {
				return
			}
			seen[accounts] = true
		}
	}()
	stop = func() int {
		cancel()
		<-stopped
		return len(seen)
	}
	t.Cleanup(func() { stop() })
	return stop
}
