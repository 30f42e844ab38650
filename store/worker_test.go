package store

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

func TestLeaseMovesWhenItsHolderGoes(t *testing.T) {
	for name, leave := range map[string]func(fixture, *Worker){
		"closed": func(_ fixture, w *Worker) { w.Close() },
		"frozen": func(f fixture, w *Worker) { f.db.Exec(`UPDATE workers SET expires_at = now() WHERE id = $1`, w.id) },
		"killed": func(f fixture, w *Worker) {
			f.db.Exec(`SELECT pg_terminate_backend($1, 60000)`, int32(w.session.PgConn().PID()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job, first, second := f.newJob("j"), f.newWorker(), f.newWorker()
			require.Equal(t, []Job{job}, f.claim(first))
			require.Empty(t, f.claim(second))

			leave(f, first)
			assert.Equal(t, []Job{job}, f.claim(second))
			assertFenced(t, first, job)
		})
	}
}

func assertFenced(t *testing.T, w *Worker, job Job) {
	ctx := t.Context()
	_, nextEpoch := w.NextEpoch(ctx, job)
	_, loadStatus := w.LoadStatus(ctx, job)
	_, requests := w.Requests(ctx, job)
	for i, err := range []error{
		nextEpoch, loadStatus, requests, w.SaveStatus(ctx, job, report.Status{}), w.SetSlotReleased(ctx, job, true),
		w.Answer(ctx, job, job.ID, Answer{}), w.ClaimTables(ctx, job, []TableName{orders}), w.Forget(ctx, job),
	} {
		require.ErrorIs(t, err, ErrLeaseLost, "call %d", i)
	}
	untouched, err := w.store.Observation(ctx, job.OrgID, job.Name)
	require.NoError(t, err)
	assert.Equal(t, job, untouched.Job)
	assert.Zero(t, untouched.Observed)
}

func TestWorkerAndWatchOutliveAStoreOutage(t *testing.T) {
	cluster := testenv.NewCluster(t)
	db := cluster.NewDB(t)
	f := fixture{Store: open(t, db, testKey), t: t, db: db}.newOrganization("acme")
	job, worker := f.newJob("j"), f.newWorker()
	f.claim(worker)

	cluster.Stop()
	_, err := worker.Claim(t.Context())
	require.Error(t, err)
	wake := f.Watch(t.Context())

	cluster.Start(t)
	receive(t, wake)
	assert.Equal(t, []Job{job}, f.claim(worker))
	assert.Empty(t, f.claim(f.newWorker()), "the worker holds its session lock again")

	db.Exec(`UPDATE jobs SET desired = 'paused'`)
	receive(t, wake)
}

func TestEpochRisesEvenAfterARestore(t *testing.T) {
	f := newFixture(t)
	job, worker := f.newJob("j"), f.newWorker()
	f.claim(worker)
	next := func() int64 {
		epoch, err := worker.NextEpoch(t.Context(), job)
		require.NoError(t, err)
		return epoch
	}
	first := next()

	f.db.Exec(`UPDATE jobs SET epoch = 0`)
	assert.Greater(t, next(), first)

	ahead := time.Now().Add(time.Hour).UnixMilli()
	f.db.Exec(`UPDATE jobs SET epoch = $1`, ahead)
	assert.Equal(t, ahead+1, next())
}

func TestWorkerKeepsAStatusUntilItForgetsTheJob(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	job, worker := f.newJob("j"), f.newWorker()
	f.claim(worker)
	status, err := worker.LoadStatus(ctx, job)
	require.NoError(t, err)
	assert.Zero(t, status)

	saved := report.Status{State: report.NeedsAttention, Error: "a NUL: \x00"}
	require.NoError(t, worker.SaveStatus(ctx, job, saved))
	require.NoError(t, worker.SetSlotReleased(ctx, job, true))
	status, err = worker.LoadStatus(ctx, job)
	require.NoError(t, err)
	assert.Equal(t, saved, status)
	assert.True(t, f.claim(worker)[0].SlotReleased)

	require.NoError(t, worker.Forget(ctx, job))
	require.NoError(t, f.AwaitForgotten(ctx, job))
	assert.Empty(t, f.claim(worker))
}

func BenchmarkClaim500Jobs(b *testing.B) {
	f := newFixture(b)
	var changes Changes
	for i := range 500 {
		changes.Jobs = append(changes.Jobs, jobChange("job-"+strconv.Itoa(i)))
	}
	f.save(changes)
	worker := f.newWorker()
	for b.Loop() {
		require.Len(b, f.claim(worker), 500)
	}
}
