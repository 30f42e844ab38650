package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

func connectionTo(url string) string { return "kind: Connection\nname: probe\nurl: " + url + "\n" }

func TestAWorkerAgreesWithTheServerOnLoopback(t *testing.T) {
	t.Parallel()
	store := testenv.TargetDB(t) // in the same cluster as the job's target
	s := newServer(t, "--database-url", store.URL, "--no-workers")
	worker := s.newWorker(t, store)
	j := newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t))
	j.Source.Exec(`CREATE TABLE t (id int PRIMARY KEY)`)
	j.Apply()
	j.Wait()
	assert.Contains(t, s.Apply(t, connectionTo(store.URL)).Fails(t), "Tailrace keeps its own state")

	store.Exec(`INSERT INTO organizations (name) VALUES ('second')`)
	assert.Contains(t, s.CLI(t, "connection", "test", j.Name+"-source").Fails(t), "--allow-loopback")
	worker.Stop(t)
	worker.Start(t)
	assert.Contains(t, j.AwaitState(report.NeedsAttention).Error, "Tailrace's own machine")

	s.Stop(t)
	s.Args = append(s.Args, "--allow-loopback")
	s.Start(t)
	j.Run("resume")
	j.Wait()
	assert.Contains(t, s.Apply(t, connectionTo(store.URL)).Fails(t), "Tailrace keeps its own state")

	j.Source.Admin().Exec(`ALTER ROLE ` + j.Source.Role + ` PASSWORD 'rotated'`)
	tailrace(t, s.clientEnv(), "rotated\n", "connection", "rotate-password", j.Name+"-source").OK(t)
	j.Wait()
	assert.Regexp(t, `pass, .* `+adminEmail+` +`+j.Name, s.CLI(t, "get", "connections", j.Name+"-source").OK(t))
}

func TestNoDatabaseOfThePrivatePostgreSQLCanBeReached(t *testing.T) {
	t.Parallel()
	s := sharedServer(t)
	port, err := os.ReadFile(filepath.Join(s.DataDir, "postgres", "port"))
	require.NoError(t, err)
	url := "postgres://postgres:guess@127.0.0.1:" + strings.TrimSpace(string(port)) + "/template1"
	assert.Contains(t, s.Apply(t, connectionTo(url)).Fails(t), "Tailrace keeps its own state")
}
