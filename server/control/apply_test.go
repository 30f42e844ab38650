package control

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

var dryRun, prune = ApplyOptions{DryRun: true}, ApplyOptions{Prune: true}

func TestApplyIsIdempotentAndNeverResumes(t *testing.T) {
	f := newFixture(t)
	documents := f.withConnections(job("j", "public.orders"))
	created := []string{"created source", "created target", "created j"}
	assert.Equal(t, created, f.mustApply(dryRun, documents...))
	assert.Equal(t, created, f.mustApply(ApplyOptions{}, documents...))

	f.db.Exec(`UPDATE jobs SET desired = 'paused'`)
	assert.Equal(t, []string{"unchanged source", "unchanged target", "unchanged j"}, f.mustApply(ApplyOptions{}, documents...))
	assert.Equal(t, "paused|1", f.db.Value(`SELECT desired, generation FROM jobs`))

	assert.Equal(t, []string{"updated j"}, f.mustApply(ApplyOptions{}, job("j", "public.*")))
	assert.Equal(t, "paused|2", f.db.Value(`SELECT desired, generation FROM jobs`))
}

func TestOneFailedCheckSavesNothing(t *testing.T) {
	f := newFixture(t)
	applied := f.try(ApplyOptions{}, f.withConnections(job("fine", "public.orders"), job("bad", "public.misspelt"))...)

	assert.False(t, applied.OK)
	assert.Equal(t, report.Refused, applied.Results[3].Action)
	assert.Empty(t, f.db.Rows(`SELECT name FROM connections UNION ALL SELECT name FROM jobs`))
	assert.Contains(t, failures(f.try(dryRun, job("j", "public.orders"))), `no connection named "source"`)
}

func TestSameApplyTwiceAtOnceSucceedsTwice(t *testing.T) {
	f := newFixture(t)
	var group errgroup.Group
	for range 2 {
		group.Go(func() error {
			applied, err := f.Apply(t.Context(), f.admin, f.withConnections(job("j", "public.orders")), ApplyOptions{})
			assert.True(t, applied.OK, failures(applied))
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, "1", f.db.Value(`SELECT generation FROM jobs`))
}

func TestTwoJobsMayNotWriteOneTable(t *testing.T) {
	f := newFixture(t)
	together := f.try(dryRun, f.withConnections(job("j", "public.orders"), job("second", "public.*"))...)
	assert.Contains(t, failures(together), `second: job "j" already writes public.orders in`)

	f.withJob()
	assert.Contains(t, failures(f.try(dryRun, job("second", "public.*"))), `second: job "j" already writes public.orders in`)

	other := f.newOrganization("other")
	assert.Contains(t, failures(other.try(dryRun, f.withConnections(job("j", "public.*"))...)), "j: another job already writes public.orders in")
}

func TestOneApplyCanMoveATableBetweenJobs(t *testing.T) {
	f := newFixture(t).withJob()
	f.mustApply(ApplyOptions{}, job("second", "public.orders"), job("j", "public.users"))
	assert.Equal(t, []string{"j|users", "second|orders"},
		f.db.Rows(`SELECT name, table_name FROM table_claims JOIN jobs ON id = job_id ORDER BY 1`))
}

func TestChangedConnectionIsCheckedForItsJobs(t *testing.T) {
	f := newFixture(t).withJob()
	elsewhere := failures(f.try(ApplyOptions{}, connection("target", testenv.TargetDB(t).URL)))
	assert.Regexp(t, "j: the target would be a different database.*Delete the job and create a new one", elsewhere)

	f.target.Exec(`ALTER ROLE CURRENT_USER PASSWORD 'rotated'`)
	stored, err := f.Connection(t.Context(), f.admin, "target")
	require.NoError(t, err)
	rotated := connection("target", stored.URL)
	rotated.Connection.Password = "rotated"
	assert.Equal(t, []string{"updated target"}, f.mustApply(ApplyOptions{}, rotated))
	assert.Equal(t, "2", f.db.Value(`SELECT generation FROM jobs`))

	assert.Equal(t, []string{"unchanged target"}, f.mustApply(ApplyOptions{}, connection("target", stored.URL)), "the password is kept")
}

func TestApplyingSecretsAgainRecoversFromALostKey(t *testing.T) {
	f := newFixture(t).withJob().withKey("another key of enough bytes")
	assert.Contains(t, failures(f.try(dryRun, job("j", "public.orders"))), "different secret key")
	assert.Equal(t, []string{"updated source", "updated target"}, f.mustApply(ApplyOptions{}, f.withConnections()...))
}

func TestPruneDeletesOnlyWhatApplyCreated(t *testing.T) {
	f := newFixture(t).withJob()
	f.runWorker(obey(nil))
	_, err := f.Put(t.Context(), f.admin, connection("by-hand", f.target.URL), false)
	require.NoError(t, err)
	assert.Contains(t, failures(f.try(prune, job("j", "public.orders"))), `connection "source" is in use by: j`)

	kept := connection("source", f.source.URL)
	want := []string{"unchanged source", "deleted j", "deleted target"}
	assert.Equal(t, want, f.mustApply(ApplyOptions{Prune: true, DryRun: true}, kept))
	assert.Equal(t, want, f.mustApply(prune, kept))
	assert.Equal(t, []string{"by-hand", "source"}, f.db.Rows(`SELECT name FROM connections UNION ALL SELECT name FROM jobs ORDER BY 1`))
}

func TestPruneKeepsTheConnectionOfAJobThatCannotGoYet(t *testing.T) {
	f := newFixture(t).withJob()
	f.patience.cleanUp = 0
	assert.Equal(t, []string{"unchanged source", "deleted j", "unchanged target"}, f.mustApply(prune, connection("source", f.source.URL)))
	assert.Equal(t, "deleted", f.db.Value(`SELECT desired FROM jobs`))
}
