package control

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/store"
	"tailrace/workers/preflight"
)

func TestPauseAndResumeReturnWhatTheWorkerSaw(t *testing.T) {
	f, ctx := newFixture(t).withJob(), t.Context()
	f.runWorker(obey(nil))

	status, err := f.Pause(ctx, f.admin, "j")
	require.NoError(t, err)
	assert.Equal(t, report.Status{Name: "j", State: report.Paused, Tables: []report.TableStatus{}}, status)
	require.ErrorContains(t, f.Resync(ctx, f.admin, "j", ""), "is paused")
	require.ErrorContains(t, f.Wait(ctx, f.admin, "j", 0), "is paused")

	status, err = f.Resume(ctx, f.admin, "j")
	require.NoError(t, err)
	assert.Equal(t, report.Streaming, status.State)
}

func TestRequestsReachTheWorkerAndItsAnswersTheCaller(t *testing.T) {
	f, ctx := newFixture(t).withJob(), t.Context()
	f.runWorker(obey(func(job store.Job, request store.Request) store.Answer {
		if request.Kind == store.Verify {
			return store.Answer{Verification: &report.Verification{Equal: true}}
		}
		return store.Answer{Error: fmt.Sprintf("%s(%s) while %s", request.Kind, request.Table, job.Desired), Fix: "the fix"}
	}))

	verification, err := f.Verify(ctx, f.admin, "j")
	require.NoError(t, err)
	assert.True(t, verification.Equal)
	assert.Equal(t, "the fix", f.Explain(ctx, f.Wait(ctx, f.admin, "j", 0)).Fix)
	require.EqualError(t, f.Resync(ctx, f.admin, "j", "orders"), "resync(public.orders) while running")
	require.EqualError(t, f.ReleaseSlot(ctx, f.admin, "j"), "release_slot() while paused")
}

func TestRequestGivesUpWithoutAWorker(t *testing.T) {
	f := newFixture(t).withJob()
	f.patience.silence = time.Millisecond

	_, err := f.Verify(t.Context(), f.admin, "j")
	require.ErrorIs(t, err, errNoWorker)
	assert.Empty(t, f.db.Rows(`SELECT id FROM requests`))
}

func TestDeleteWaitsForTheWorker(t *testing.T) {
	f := newFixture(t).withJob()
	f.runWorker(obey(nil))

	removal, err := f.DeleteJob(t.Context(), f.admin, "j", true)
	require.NoError(t, err)
	assert.Empty(t, removal.CleanupSQL)
	require.NoError(t, f.DeleteConnection(t.Context(), f.admin, "source"))
}

func TestStuckDeleteSaysWhyAndCanBeForced(t *testing.T) {
	f, ctx := newFixture(t).withJob(), t.Context()
	id := f.db.Value(`SELECT id FROM jobs`)
	f.runWorker(func(ctx context.Context, worker *store.Worker, job store.Job) error {
		return worker.SaveStatus(ctx, job, report.Status{State: report.Retrying, Error: "the source is down", Fix: "Start it."})
	})
	f.patience.cleanUp, f.patience.forced = 2*time.Second, 0

	_, err := f.DeleteJob(ctx, f.admin, "j", false)
	require.ErrorContains(t, err, "the source is down")
	assert.Regexp(t, `(?s)Start it.*--force`, f.Explain(ctx, err).Fix)
	_, err = f.Resume(ctx, f.admin, "j")
	require.ErrorContains(t, err, "being deleted")
	assert.Contains(t, failures(f.try(dryRun, job("j", "public.orders"))), "being deleted")

	removal, err := f.DeleteJob(ctx, f.admin, "j", true)
	require.NoError(t, err)
	assert.Equal(t, preflight.CleanupSQL(id), removal.CleanupSQL)
	assert.Empty(t, f.db.Rows(`SELECT id FROM jobs`))
}
