package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

func TestAStalledJobOrADeadWorkerNeverLooksHealthy(t *testing.T) {
	t.Parallel()
	store := testenv.TargetDB(t)
	s := newServer(t, "--database-url", store.URL, "--no-workers")
	worker := s.newWorker(t, store)
	j := startCounting(t, s)
	j.Wait()

	locker := j.Target.Connect()
	_, err := locker.Exec(t.Context(), `BEGIN; LOCK counted`)
	require.NoError(t, err)
	j.countOn()
	b := openDashboard(t, s, "/jobs/"+j.Name)
	b.awaitLive("#job-heading .badge", "Stalled")
	b.awaitLive("#job-error", fmt.Sprintf("lock on public.counted in the target, behind process %d", locker.PgConn().PID()))
	assert.NotContains(t, b.Evaluate(`document.querySelector("#job-tables").textContent`), "Streaming")
	assert.Equal(t, report.Retrying, j.Status().State)
	b.CheckAccessibility("job-stalled")

	_, err = locker.Exec(t.Context(), `COMMIT`)
	require.NoError(t, err)
	b.awaitLive("#job-heading .badge", "Streaming")
	b.awaitLive("#job-events", "Stalled")

	b.Do(chromedp.Navigate(s.URL))
	worker.Kill()
	// Rather than wait for the lease and the last report to grow old, make them so.
	store.Await(`SELECT count(*) = 0 FROM pg_locks WHERE locktype = 'advisory'
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	store.Exec(`UPDATE statuses SET saved_at = now() - interval '1 minute'; UPDATE workers SET expires_at = now()`)
	b.awaitLive("#job-"+j.Name, "no worker has reported")
	b.AwaitText("#job-"+j.Name+" .badge", "Needs attention")
	b.AwaitText(".segments .alarm", "1")
	b.CheckAccessibility("jobs-trouble")
}
