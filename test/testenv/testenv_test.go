package testenv_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/child"
	"tailrace/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRolesAreNotSuperusers(t *testing.T) {
	const rights = `SELECT rolsuper, rolreplication FROM pg_roles WHERE rolname = current_user`
	source := testenv.SourceDB(t)
	assert.Equal(t, "f|t", source.Value(rights))
	assert.Equal(t, "f|f", testenv.TargetDB(t).Value(rights))
	assert.Equal(t, "f|f", source.NewRole("").Value(rights))
	assert.Equal(t, "t|t", source.Admin().Value(rights))
}

func TestATestsSlotsGoWithIt(t *testing.T) {
	t.Run("makes a slot", func(t *testing.T) {
		testenv.SourceDB(t).Exec(`SELECT pg_create_logical_replication_slot('left_over', 'pgoutput')`)
	})
	assert.Empty(t, testenv.SourceDB(t).Rows(`SELECT slot_name FROM pg_replication_slots`))
}

func TestClusterComesBackWithItsData(t *testing.T) {
	cluster := testenv.NewCluster(t, "work_mem=5MB")
	db := cluster.NewDB(t)
	db.Exec(`CREATE TABLE t AS SELECT 1 AS id, NULL::text AS absent, '' AS empty`)
	cluster.Crash()
	require.Error(t, db.Try(`SELECT 1`))
	cluster.Start(t)
	assert.Equal(t, "1|NULL||5MB", db.Value(`SELECT *, current_setting('work_mem') FROM t`))
	cluster.Restart(t, "work_mem=6MB")
	assert.Equal(t, "6MB", db.Value(`SHOW work_mem`))
}

func TestNothingOutlivesAKilledTestBinary(t *testing.T) {
	if os.Getenv("TESTENV_VICTIM") != "" {
		fmt.Println(testenv.Source(t).Address(), filepath.Dir(testenv.Dir(t)))
		testenv.Await(t, "the kill", func() bool { return false })
	}
	output, input, err := os.Pipe()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stdout = append(os.Environ(), "TESTENV_VICTIM=1"), input
	victim, err := child.Start(cmd, syscall.SIGKILL)
	require.NoError(t, err)
	require.NoError(t, input.Close())
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	address, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
	require.DirExists(t, dir)

	require.Error(t, victim.End(syscall.SIGKILL))

	testenv.Await(t, "the files and the server to go", func() bool {
		conn, dialErr := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if dialErr == nil {
			require.NoError(t, conn.Close())
		}
		_, statErr := os.Stat(dir)
		return dialErr != nil && os.IsNotExist(statErr)
	})
}
