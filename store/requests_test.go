package store

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

type reply struct {
	answer Answer
	err    error
}

// startAsking returns once the request is in the store.
func (f fixture) startAsking(ctx context.Context, job Job, kind RequestKind, table string) <-chan reply {
	replies := make(chan reply, 1)
	go func() {
		answer, err := f.Ask(ctx, job, kind, table)
		replies <- reply{answer, err}
	}()
	f.db.Await(`SELECT count(*) = 1 FROM requests WHERE kind = $1`, string(kind))
	return replies
}

func TestRequestIsGoneOnceAnsweredOrGivenUp(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	job, worker := f.newJob("j"), f.newWorker()
	f.claim(worker)
	impatient, giveUp := context.WithCancel(ctx)
	verified := f.startAsking(ctx, job, Verify, "")
	resynced := f.startAsking(impatient, job, Resync, "shop.orders")

	ids, err := worker.JobsWithRequests(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{job.ID}, ids)
	requests, err := worker.Requests(ctx, job)
	require.NoError(t, err)
	require.Len(t, requests, 2)
	assert.Equal(t, Request{ID: requests[1].ID, Kind: Resync, Table: "shop.orders"}, requests[1])

	answer := Answer{Verification: &report.Verification{Equal: true}}
	require.NoError(t, worker.Answer(ctx, job, requests[0].ID, answer))
	assert.Equal(t, reply{answer: answer}, receive(t, verified))

	giveUp()
	require.ErrorIs(t, receive(t, resynced).err, context.Canceled)
	assert.Empty(t, f.db.Rows(`SELECT id FROM requests`))
	require.NoError(t, worker.Answer(ctx, job, requests[1].ID, Answer{}))
}

func TestRequestWaitsForTheChangeThatCameBeforeIt(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	before, worker := f.newJob("j"), f.newWorker()
	f.claim(worker)
	after, err := f.SetDesired(ctx, before, Paused)
	require.NoError(t, err)
	replies := f.startAsking(ctx, after, ReleaseSlot, "")

	requests, err := worker.Requests(ctx, before)
	require.NoError(t, err)
	assert.Empty(t, requests)
	requests, err = worker.Requests(ctx, after)
	require.NoError(t, err)
	assert.Len(t, requests, 1)

	require.NoError(t, worker.Forget(ctx, after))
	require.ErrorIs(t, receive(t, replies).err, ErrNotFound)
}

func TestRequestOfADeadServerIsIgnoredAndSwept(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	job, worker := f.newJob("j"), f.newWorker()
	f.claim(worker)
	f.db.Exec(`INSERT INTO requests (job_id, generation, kind, table_name, expires_at) VALUES ($1, 1, 'wait', '', now())`, job.ID)

	ids, err := worker.JobsWithRequests(ctx)
	require.NoError(t, err)
	assert.Empty(t, ids)
	require.NoError(t, f.sweep(ctx))
	assert.Empty(t, f.db.Rows(`SELECT id FROM requests`))
}
