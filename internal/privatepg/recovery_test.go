package privatepg_test

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/child"
	"tailrace/internal/privatepg"
	"tailrace/test/testenv"
)

// ownerVariable turns the test binary into a process that runs a server until it is killed.
const ownerVariable = "PRIVATEPG_TEST_OWNER"

func runOwner(dir string) {
	server, err := privatepg.Start(context.Background(), configFor(dir))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "url"), []byte(server.URL("postgres")), 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
	<-server.Done()
	os.Exit(0)
}

func startOwner(t *testing.T, dir string) *child.Process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), ownerVariable+"="+dir), os.Stderr
	owner, err := child.Start(cmd, syscall.SIGKILL)
	require.NoError(t, err)
	return owner
}

func awaitFile(t *testing.T, path string) string {
	t.Helper()
	var content []byte
	testenv.Await(t, path, func() bool {
		content, _ = os.ReadFile(path)
		return len(content) > 0
	})
	return string(content)
}

func TestComesBackAfterItsOwnerIsKilled(t *testing.T) {
	t.Parallel()
	// A stopped postmaster cannot act on its parent's death, so it is still there at the next start.
	fates := map[string]syscall.Signal{"alive": syscall.SIGSTOP, "dying": 0, "dead": syscall.SIGKILL}
	for fate, signal := range fates {
		t.Run(fate, func(t *testing.T) {
			t.Parallel()
			dir := testenv.Dir(t)
			owner := startOwner(t, dir)
			value(t, awaitFile(t, filepath.Join(dir, "url")), keepSQL)
			firstLine, _, _ := strings.Cut(awaitFile(t, filepath.Join(dir, "cluster/data/postmaster.pid")), "\n")
			postmaster, err := strconv.Atoi(firstLine)
			require.NoError(t, err)

			require.NoError(t, syscall.Kill(postmaster, signal))
			_ = owner.End(syscall.SIGKILL)

			assert.Equal(t, "yes", value(t, start(t, dir).URL("postgres"), recallSQL))
		})
	}
}

func TestComesBackAfterAKillDuringInitdb(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	owner := startOwner(t, dir)
	awaitFile(t, filepath.Join(dir, "cluster/draft/PG_VERSION"))
	require.Error(t, owner.End(syscall.SIGKILL))
	require.NoDirExists(t, filepath.Join(dir, "cluster/data"))

	assert.Equal(t, "yes", value(t, start(t, dir).URL("postgres"), keepSQL))
}
