package e2e

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

func TestPgbenchSurvivesKills(t *testing.T) {
	t.Parallel()
	scale, kills := testenv.Size(3, 10), testenv.Size(8, 20)
	k := killer{job: newJobOn(t, newServer(t), testenv.NewCluster(t).SourceDB(t), testenv.TargetDB(t)), random: seeded(t)}
	output, err := pgbench(t, k.Source, "--initialize", "--quiet", "--scale", strconv.Itoa(scale)).CombinedOutput()
	require.NoError(t, err, string(output))
	stopLoad := startPgbench(t, k.Source)
	k.Apply(`source: {keyless: insert_only}`)

	inSnapshot := 0
	for inSnapshot < kills/4 && k.killDuringCopy() {
		inSnapshot++
	}
	k.AwaitState(report.Streaming)
	stopReader := watchBalances(t, k.Target)
	for range kills - inSnapshot {
		k.killDuringStream()
	}
	t.Logf("%d kills during the snapshot, %d during the stream", inSnapshot, kills-inSnapshot)
	assert.Positive(t, inSnapshot, "no kill landed during the snapshot")

	stopLoad()
	k.RequireMirrored("pgbench_accounts", "pgbench_branches", "pgbench_tellers", "pgbench_history")
	assert.Greater(t, stopReader(), 1, "the reader never saw the balances change")
}

// seeded logs its seed. TAILRACE_TEST_SEED repeats the choices, though not the machine's timing.
func seeded(t *testing.T) *rand.Rand {
	t.Helper()
	seed := rand.Uint64()
	if text := os.Getenv("TAILRACE_TEST_SEED"); text != "" {
		var err error
		seed, err = strconv.ParseUint(text, 10, 64)
		require.NoError(t, err, "TAILRACE_TEST_SEED")
	}
	t.Logf("TAILRACE_TEST_SEED=%d", seed)
	return rand.New(rand.NewPCG(seed, 0))
}

type killer struct {
	*job
	random *rand.Rand
}

// killDuringCopy kills Tailrace some way into a COPY. It reports false if the snapshot had finished first.
func (k killer) killDuringCopy() bool {
	rows, watcher := 1000+k.random.IntN(20_000), k.Target.Connect()
	testenv.Await(k.t, "a copy to be under way", func() bool {
		var underWay bool
		require.NoError(k.t, watcher.QueryRow(k.t.Context(), `SELECT EXISTS (SELECT FROM pg_stat_progress_copy
			WHERE datname = current_database() AND tuples_processed > $1)`, rows).Scan(&underWay))
		return underWay || k.hasAllAccounts(watcher)
	})
	k.Server.Kill()
	k.Target.Await(`SELECT count(*) = 0 FROM pg_stat_progress_copy WHERE datname = current_database()`)
	unfinished := !k.hasAllAccounts(watcher)
	k.Server.Start(k.t)
	return unfinished
}

// hasAllAccounts does not wait for a table that a copy has locked.
func (k killer) hasAllAccounts(target *pgx.Conn) bool {
	var complete bool
	err := pgx.BeginFunc(k.t.Context(), target, func(tx pgx.Tx) error {
		if _, err := tx.Exec(k.t.Context(), `LOCK pgbench_accounts IN ACCESS SHARE MODE NOWAIT`); err != nil {
			return err
		}
		return tx.QueryRow(k.t.Context(), `SELECT count(*) = (SELECT max(bid) * 100000 FROM pgbench_branches)
			FROM pgbench_accounts`).Scan(&complete)
	})
	return err == nil && complete
}

// killDuringStream waits until this run of Tailrace has applied new transactions, then picks a moment.
func (k killer) killDuringStream() {
	written := k.Source.Value(`SELECT count(*) FROM pgbench_history`)
	if k.random.IntN(2) == 0 {
		// Sometimes strike while the backlog of the last outage is still draining.
		written = k.Target.Value(`SELECT count(*) FROM pgbench_history`)
	}
	k.Target.Await(`SELECT count(*) > $1 FROM pgbench_history`, written)
	time.Sleep(time.Duration(k.random.Int64N(int64(300 * time.Millisecond))))
	k.Server.Kill()
	k.Server.Start(k.t)
}
