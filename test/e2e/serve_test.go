package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

// startCounting applies a job whose one table grows with each call of countOn.
func startCounting(t *testing.T, s *server) *job {
	t.Helper()
	j := newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t))
	j.Source.Exec(`CREATE TABLE counted (id serial PRIMARY KEY); INSERT INTO counted DEFAULT VALUES`)
	j.Apply()
	return j
}

func (j *job) countOn() { j.Source.Exec(`INSERT INTO counted SELECT FROM generate_series(1, 10)`) }

func TestTheSetUpLinkWorksOnce(t *testing.T) {
	t.Parallel()
	s := prepareServer(t)
	s.Env = nil
	s.Start(t)
	link := s.Printed(t, `http://\S+/setup/\S+`)

	assert.Contains(t, newVisitor(t).Submit(link, adminEmail, s.Password), signedIn)
	assert.NotContains(t, newVisitor(t).Submit(link, "second@example.com", s.Password), signedIn)

	s.Stop(t)
	s.Start(t)
	assert.NotContains(t, s.Output(), "/setup/")
	assert.Contains(t, newVisitor(t).Submit(s.URL+"/sign-in", adminEmail, s.Password), signedIn)
}

func TestBootstrapCreatesOnlyTheFirstAdministrator(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	assert.NotContains(t, s.Output(), "/setup/")
	s.CLI(t, "get", "jobs").OK(t)
	s.Stop(t)

	s.Env = append(s.Env, "TAILRACE_BOOTSTRAP_PASSWORD=a later password")
	s.Start(t)
	assert.NotContains(t, newVisitor(t).Submit(s.URL+"/sign-in", adminEmail, "a later password"), signedIn)
	assert.Contains(t, newVisitor(t).Submit(s.URL+"/sign-in", adminEmail, s.Password), signedIn)
}

func TestJobsCarryOnAfterAStopAndAfterAKill(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	j := startCounting(t, s)
	j.RequireMirrored("counted")
	for _, end := range []func(){func() { s.Stop(t) }, s.Kill} {
		end()
		j.countOn()
		s.Start(t)
		j.RequireMirrored("counted")
	}
}

func TestASeparateWorkerRunsTheJobsOfAnExternalStore(t *testing.T) {
	t.Parallel()
	store := testenv.TargetDB(t)
	s := newServer(t, "--database-url", store.URL, "--no-workers")
	j := startCounting(t, s)
	j.Try("wait", "--timeout", "1s").Fails(t)
	assert.Equal(t, report.Starting, j.Status().State)
	assert.NoDirExists(t, filepath.Join(s.DataDir, "postgres"))

	first := s.newWorker(t, store)
	j.RequireMirrored("counted")
	s.newWorker(t, store)
	first.Stop(t)
	j.countOn()
	j.RequireMirrored("counted")
}

func TestAnOpenRequestDoesNotHoldUpShutdown(t *testing.T) {
	t.Parallel()
	store := testenv.TargetDB(t)
	s := newServer(t, "--database-url", store.URL, "--no-workers")
	j := startCounting(t, s)
	waiter, err := binary(t).Start(testenv.Dir(t), s.clientEnv(), "wait", j.Name, "--timeout", "24h")
	require.NoError(t, err)
	t.Cleanup(func() { _ = waiter.End(syscall.SIGKILL) })
	store.Await(`SELECT count(*) > 0 FROM requests`)
	silent, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
	require.NoError(t, err)
	defer silent.Close()

	s.Stop(t)
}

func TestServeExitsWhenItsPrivatePostgresDies(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	pidFile, err := os.ReadFile(filepath.Join(s.DataDir, "postgres/cluster/data/postmaster.pid"))
	require.NoError(t, err)
	postmaster, err := strconv.Atoi(strings.Fields(string(pidFile))[0])
	require.NoError(t, err)

	require.NoError(t, syscall.Kill(postmaster, syscall.SIGKILL))

	s.Printed(t, "the private PostgreSQL stopped")
	require.Error(t, s.Wait())
	s.Start(t)
	s.CLI(t, "get", "jobs").OK(t)
}
