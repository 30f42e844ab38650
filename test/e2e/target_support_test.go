package e2e

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

// inOneBatch has the transactions wait for the job together, so that they reach the target in one batch.
func (j *job) inOneBatch(transactions ...string) {
	j.t.Helper()
	j.Run("pause")
	j.AwaitState(report.Paused)
	for _, sql := range transactions {
		j.Source.Exec(sql)
	}
	j.Run("resume")
}

// requireNeverRecopied shows that equal tables came from the stream, and not from a repair that hid a failed write.
func (j *job) requireNeverRecopied() {
	j.t.Helper()
	for line := range strings.Lines(j.Server.Log()) {
		if strings.Contains(line, j.Name) {
			require.NotContains(j.t, line, "copying a table again")
			require.NotContains(j.t, line, "set aside")
		}
	}
}

// dryRunChecks returns the checks with the outcome that a dry run of the job reports.
func (j *job) dryRunChecks(outcome report.Outcome, fragments ...string) (checks []report.Check) {
	j.t.Helper()
	ran := j.Server.Apply(j.t, j.Documents(fragments...), "--dry-run", "-o", "json")
	var applied report.Applied
	require.NoError(j.t, json.Unmarshal([]byte(ran.Stdout), &applied), ran.Output())
	for _, result := range applied.Results {
		checks = append(checks, result.AllChecks()...)
	}
	return slices.DeleteFunc(checks, func(c report.Check) bool { return c.Outcome != outcome })
}

// fixTargetAsTold requires preflight to fail for each of the reasons, and runs the fixes just as they are printed.
func (j *job) fixTargetAsTold(reasons ...string) {
	j.t.Helper()
	failed := j.dryRunChecks(report.Fail)
	require.Len(j.t, failed, len(reasons), "%+v", failed)
	for i, check := range failed {
		require.Contains(j.t, check.Message, reasons[i])
		j.Target.Admin().Exec(check.Fix)
	}
}

func tableStates(status report.Status) map[string]report.State {
	states := map[string]report.State{}
	for _, table := range status.Tables {
		states[table.Name] = table.State
	}
	return states
}

// repeater runs some SQL over and over on a connection of its own.
type repeater struct {
	t      *testing.T
	rounds atomic.Int64
	failed atomic.Pointer[error]
	end    func()
}

// repeatPace leaves the machine's cores to what is being tested.
const repeatPace = 5 * time.Millisecond

func startRepeating(t *testing.T, db *testenv.Database, sql string) *repeater {
	t.Helper()
	conn, r := db.Connect(), &repeater{t: t}
	var stopping atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for ; !stopping.Load(); time.Sleep(repeatPace) {
			if _, err := conn.Exec(context.Background(), sql); err != nil {
				r.failed.Store(&err)
				return
			}
			r.rounds.Add(1)
		}
	})
	r.end = func() {
		stopping.Store(true)
		running.Wait()
	}
	t.Cleanup(r.end)
	r.awaitMore()
	return r
}

// awaitMore returns once the SQL has run a few more times, and has never failed.
func (r *repeater) awaitMore() {
	r.t.Helper()
	enough := r.rounds.Load() + 5
	testenv.Await(r.t, "more rounds of the repeated SQL", func() bool {
		if err := r.failed.Load(); err != nil {
			require.NoError(r.t, *err)
		}
		return r.rounds.Load() >= enough
	})
}

func (r *repeater) stop() {
	r.t.Helper()
	r.awaitMore()
	r.end()
}
