package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

// visitDemo uses all that a running demo printed, and returns its job.
func visitDemo(t *testing.T, s *server) *job {
	t.Helper()
	s.Token = s.Printed(t, `TAILRACE_TOKEN=(\S+)`)
	j := &job{
		Name: "shop-replica", Server: s, t: t,
		Source: testenv.DatabaseAt(t, s.Printed(t, `Source database: +(\S+)`)),
		Target: testenv.DatabaseAt(t, s.Printed(t, `Target database: +(\S+)`)),
	}
	assert.Contains(t, newVisitor(t).Get(s.Printed(t, `http://\S+/sign-in/\S+`)), "/jobs/"+j.Name)
	assert.Contains(t, s.Apply(t, s.Printed(t, `(?s)(kind: Job\n.*?)\n\n`)).OK(t), "unchanged")
	j.Wait()
	j.Target.Await(`SELECT max(id) > $1 FROM orders`, j.Source.Value(`SELECT max(id) FROM orders`))
	j.Run("verify")
	return j
}

func TestTheDemoReplicatesALiveShopAndRunsAgain(t *testing.T) {
	t.Parallel()
	s := prepareServer(t)
	s.Args[0], s.Env = "demo", nil
	s.Start(t)
	j := visitDemo(t, s)

	for _, db := range []*testenv.Database{j.Source, j.Target} {
		assert.Equal(t, "off", db.Value(`SHOW is_superuser`))
	}
	assert.Contains(t, columnsOf(j.Source, "customers"), "password_hash")
	assert.NotContains(t, columnsOf(j.Target, "customers"), "password_hash")
	assert.Equal(t, "{placed,paid,shipped}", j.Target.Value(`SELECT enum_range(NULL::order_status)`))

	j.Source.Exec(`UPDATE products SET title = 'kept' WHERE id = 1`)
	s.Stop(t)
	s.Start(t)
	assert.Equal(t, "kept", visitDemo(t, s).Target.Value(`SELECT title FROM products WHERE id = 1`))
}

func TestTheDemoCleansUpAfterItself(t *testing.T) {
	t.Parallel()
	temporary := testenv.Dir(t)
	isEmpty := func() bool {
		entries, err := os.ReadDir(temporary)
		require.NoError(t, err)
		return len(entries) == 0
	}
	s := prepareServer(t)
	s.Args, s.Env = []string{"demo", "--listen", "127.0.0.1:0"}, []string{"TMPDIR=" + temporary}
	s.Start(t)
	require.False(t, isEmpty())
	s.Stop(t)
	require.True(t, isEmpty())

	s.Start(t)
	s.Kill()
	testenv.Await(t, "a killed demo's files to go", isEmpty)
}
