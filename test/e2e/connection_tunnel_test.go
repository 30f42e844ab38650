package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/test/testenv"
)

func behindBastion(url string) string { return strings.Replace(url, "127.0.0.1", testenv.BehindSSH, 1) }

// tunnelledDocuments puts both of the job's databases behind the bastion.
func tunnelledDocuments(t *testing.T, j *job, bastion *testenv.SSHServer) string {
	tunnel, err := json.Marshal(spec.SSH{Host: bastion.Address, User: bastion.User, HostKey: bastion.HostKey, PrivateKey: bastion.PrivateKey})
	require.NoError(t, err)
	documents := j.Documents()
	for _, url := range []string{j.Source.URL, j.Target.URL} {
		documents = strings.Replace(documents, url, behindBastion(url)+"\nssh: "+string(tunnel), 1)
	}
	return documents
}

func TestAJobReplicatesThroughAnSSHTunnel(t *testing.T) {
	t.Parallel()
	bastion := testenv.NewSSHServer(t)
	j := newJob(t)
	j.Source.Exec(`CREATE TABLE notes (id serial PRIMARY KEY, body text)`)
	const write = `INSERT INTO notes (body) SELECT repeat(md5(i::text), 30) FROM generate_series(1, 5000) i`
	j.Source.Exec(write)
	j.Server.Apply(t, tunnelledDocuments(t, j, bastion)).OK(t)
	j.Wait()

	// The tunnel drops while the target is in the middle of a write.
	const blocked = ` FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`
	blocker := j.Target.Connect()
	block := func() {
		_, err := blocker.Exec(t.Context(), `BEGIN; LOCK notes`)
		require.NoError(t, err)
		j.Source.Exec(write)
		j.Target.Await(`SELECT count(*) = 1` + blocked)
	}
	unblock := func() {
		_, err := blocker.Exec(t.Context(), `ROLLBACK`)
		require.NoError(t, err)
	}
	block()
	bastion.Drop()
	unblock()
	j.Wait()
	assert.Contains(t, j.Server.Log(), "the SSH tunnel dropped")

	// A pause cancels the statement that waits.
	block()
	cancelled := "[" + j.Target.Value(`SELECT pid`+blocked) + "] ERROR:  canceling statement due to user request"
	j.Run("pause")
	j.AwaitState(report.Paused)
	testenv.Await(t, "the target to be sent a cancel request", func() bool { return strings.Contains(j.Target.Cluster.Log(t), cancelled) })
	unblock()
	j.Run("resume")
	j.Wait()
	j.Run("verify")
	assert.Equal(t, "15000", j.Target.Value(`SELECT count(*) FROM notes`))

	shown := j.Server.CLI(t, "get", "connections", j.Name+"-source", "-o", "yaml").OK(t)
	assert.NotContains(t, shown+j.Server.Log(), "PRIVATE KEY")
	assert.Contains(t, j.Server.Apply(t, shown).OK(t), "unchanged")
	assert.Contains(t, j.Server.Apply(t, strings.Replace(shown, "user: tunnel", "user: root", 1)).Fails(t), "give the password and ssh.private_key again")

	j.Run("delete job")
	testenv.Await(t, "the tunnels to close", func() bool { return bastion.Open.Load() == 0 })
}
