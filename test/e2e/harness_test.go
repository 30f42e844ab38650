// Package e2e tests the built binary from outside, against real servers. docs/development.md shows how to add a case.
package e2e

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

// shared holds what is made on first use and lasts until the last test ends.
var shared struct {
	build    sync.Once
	binary   testenv.Binary
	buildErr error

	serverMutex sync.Mutex
	server      *server
}

func TestMain(m *testing.M) {
	testenv.Main(m, func() {
		if shared.server != nil {
			_ = shared.server.End(syscall.SIGTERM)
		}
	})
}

func binary(t *testing.T) testenv.Binary {
	t.Helper()
	shared.build.Do(func() { shared.binary, shared.buildErr = testenv.Build(context.Background(), testenv.Dir(t)) })
	require.NoError(t, shared.buildErr)
	return shared.binary
}

// sharedServer runs the jobs of all the tests that neither stop nor freeze their server.
func sharedServer(t *testing.T) *server {
	t.Helper()
	shared.serverMutex.Lock()
	defer shared.serverMutex.Unlock()
	if shared.server == nil {
		s := prepareServer(t, "--allow-loopback") // so that a test may add an organization
		s.launch(t)
		shared.server = s
	}
	return shared.server
}

// result is how a finished command went.
type result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Output is all that the command printed.
func (r result) Output() string { return r.Stdout + r.Stderr }

// OK requires success, and returns the standard output.
func (r result) OK(t *testing.T) string {
	t.Helper()
	require.Zero(t, r.ExitCode, r.Output())
	return r.Stdout
}

// Fails requires failure, and returns all the output.
func (r result) Fails(t *testing.T) string {
	t.Helper()
	require.NotZero(t, r.ExitCode, "the command succeeded:\n%s", r.Output())
	return r.Output()
}

// tailrace runs one command to its end. It works in cleanups too.
func tailrace(t *testing.T, env []string, stdin string, args ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), waitLimit+testenv.Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := binary(t).Command(ctx, env, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Run()
	require.NoError(t, ctx.Err(), "tailrace %v hung:\n%s%s", args, &stdout, &stderr)
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}
