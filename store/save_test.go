package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var orders, users = TableName{"shop", "orders"}, TableName{"shop", "users"}

func TestGenerationRisesOnlyWithARealChange(t *testing.T) {
	f := newFixture(t)
	change := jobChange("j")
	change.ID = f.newJob("j").ID

	f.save(Changes{Jobs: []JobChange{change}})
	assert.EqualValues(t, 1, f.job("j").Generation)

	change.Spec.Source.Snapshot = "never"
	f.save(Changes{Jobs: []JobChange{change}})
	assert.EqualValues(t, 2, f.job("j").Generation)
	assert.Equal(t, change.Spec, f.job("j").Spec)

	connection, err := f.Connection(t.Context(), f.admin.OrgID, "db")
	require.NoError(t, err)
	f.save(Changes{Connections: []ConnectionChange{{ID: connection.ID, Spec: connectionSpec("db", "rotated")}}})
	assert.EqualValues(t, 3, f.job("j").Generation)

	retried, err := f.SetDesired(t.Context(), f.job("j"), Running)
	require.NoError(t, err)
	assert.EqualValues(t, 4, retried.Generation)
}

func TestDeletionCannotBeTakenBack(t *testing.T) {
	f := newFixture(t)
	job := f.newJob("j")
	f.save(Changes{DeleteJobs: []Job{job}})

	_, err := f.SetDesired(t.Context(), job, Running)
	require.ErrorIs(t, err, ErrNotFound)
	require.ErrorIs(t, f.DeleteConnection(t.Context(), f.admin.OrgID, "db"), ErrConflict, "its clean-up needs the connection")

	require.NoError(t, f.ForceForget(t.Context(), job))
	require.NoError(t, f.DeleteConnection(t.Context(), f.admin.OrgID, "db"))
}

func TestClaimedTableRollsBackTheWholeSave(t *testing.T) {
	f := newFixture(t)
	f.newOrganization("other").newJob("theirs", orders)

	err := f.Save(t.Context(), f.admin, Changes{Jobs: []JobChange{jobChange("fine", users), jobChange("clash", orders)}})
	require.ErrorIs(t, err, ErrConflict)
	jobs, err := f.Jobs(t.Context(), f.admin.OrgID)
	require.NoError(t, err)
	assert.Empty(t, jobs)

	claims, err := f.Claims(t.Context(), f.admin.OrgID, "target", []TableName{orders, users})
	require.NoError(t, err)
	assert.Equal(t, []Claim{{TableName: orders}}, claims, "another organization's job is not named")
}

func TestWorkerClaimsOnlyFreeTables(t *testing.T) {
	f := newFixture(t)
	items := TableName{"shop", "items"}
	f.newJob("first", orders)
	second, worker := f.newJob("second", users), f.newWorker()
	f.claim(worker)

	require.NoError(t, worker.ClaimTables(t.Context(), second, []TableName{orders, items}))
	claims, err := f.Claims(t.Context(), f.admin.OrgID, "target", []TableName{orders, users, items})
	require.NoError(t, err)
	assert.Equal(t, []Claim{{items, "second"}, {orders, "first"}}, claims)

	require.NoError(t, worker.ClaimTables(t.Context(), second, nil))
	assert.Equal(t, []string{"orders"}, f.db.Rows(`SELECT table_name FROM table_claims`))
}
