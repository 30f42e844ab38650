package e2e

import (
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

const (
	adminEmail = "admin@example.com"
	// logLinesShown bounds what a failed test prints of a server's output.
	logLinesShown = 60
)

// server is a long-running tailrace command, which can be started again on the same data directory.
type server struct {
	*testenv.Process
	DataDir string
	// URL changes with each start.
	URL             string
	Token, Password string
	// Args and Env are those of the next start.
	Args, Env []string

	dir           string
	earlierOutput string
}

// newServer starts a `tailrace serve` for this test alone, which may therefore kill or freeze it.
func newServer(t *testing.T, flags ...string) *server {
	t.Helper()
	s := prepareServer(t, flags...)
	s.Start(t)
	return s
}

// prepareServer is newServer without the start, for a test that changes Args or Env first.
func prepareServer(t *testing.T, flags ...string) *server {
	t.Helper()
	dir := testenv.Dir(t)
	s := &server{dir: dir, DataDir: filepath.Join(dir, "data"), Token: rand.Text() + rand.Text(), Password: rand.Text()}
	s.Args = append([]string{"serve", "--data-dir", s.DataDir, "--listen", "127.0.0.1:0"}, flags...)
	s.Env = []string{
		"TAILRACE_BOOTSTRAP_EMAIL=" + adminEmail,
		"TAILRACE_BOOTSTRAP_PASSWORD=" + s.Password,
		"TAILRACE_BOOTSTRAP_TOKEN=" + s.Token,
	}
	return s
}

// newWorker starts a `tailrace worker` that shares the server's data directory, and so its secret key.
func (s *server) newWorker(t *testing.T, store *testenv.Database) *server {
	t.Helper()
	worker := &server{dir: s.dir, DataDir: s.DataDir}
	worker.Args = []string{"worker", "--data-dir", s.DataDir, "--database-url", store.URL}
	worker.Start(t)
	worker.Printed(t, "worker started")
	return worker
}

// Start runs the command, for the first time or after Stop or Kill, and returns once it listens.
func (s *server) Start(t *testing.T) {
	t.Helper()
	if s.Process == nil {
		t.Cleanup(func() { s.finish(t) })
	}
	s.launch(t)
}

func (s *server) launch(t *testing.T) {
	t.Helper()
	s.earlierOutput = s.Log()
	process, err := binary(t).Start(s.dir, s.Env, s.Args...)
	require.NoError(t, err)
	s.Process = process
	if s.Args[0] != "worker" {
		s.URL, err = s.AwaitOutput(testenv.ListeningLine)
		require.NoError(t, err)
	}
}

func (s *server) finish(t *testing.T) {
	t.Helper()
	if s.Process != nil {
		s.Kill()
		s.showLogOnFailure(t, "")
	}
}

// Stop asks for a graceful shutdown, and requires a clean exit.
func (s *server) Stop(t *testing.T) {
	t.Helper()
	hung := time.AfterFunc(testenv.Patience, s.Kill)
	defer hung.Stop()
	require.NoError(t, s.End(syscall.SIGTERM))
}

// Kill is kill -9.
func (s *server) Kill() { _ = s.End(syscall.SIGKILL) }

// Freeze suspends the process with its connections open, like a stalled machine.
func (s *server) Freeze(t *testing.T) {
	t.Helper()
	require.NoError(t, s.Signal(syscall.SIGSTOP))
}

// Thaw lets a frozen process go on.
func (s *server) Thaw(t *testing.T) {
	t.Helper()
	require.NoError(t, s.Signal(syscall.SIGCONT))
}

// Log is all that the server has printed, over all its starts.
func (s *server) Log() string {
	if s.Process == nil {
		return ""
	}
	return s.earlierOutput + s.Output()
}

// CLI runs a client command against the server.
func (s *server) CLI(t *testing.T, args ...string) result {
	t.Helper()
	return tailrace(t, s.clientEnv(), "", args...)
}

// Apply runs `tailrace apply` on the documents.
func (s *server) Apply(t *testing.T, documents string, flags ...string) result {
	t.Helper()
	return tailrace(t, s.clientEnv(), documents, append([]string{"apply", "-f", "-"}, flags...)...)
}

func (s *server) clientEnv() []string {
	return []string{"TAILRACE_URL=" + s.URL, "TAILRACE_TOKEN=" + s.Token}
}

func (s *server) showLogOnFailure(t *testing.T, mentioning string) {
	t.Helper()
	if t.Failed() {
		lines := slices.DeleteFunc(strings.Split(s.Log(), "\n"), func(line string) bool { return !strings.Contains(line, mentioning) })
		t.Logf("tailrace %s printed:\n%s", s.Args[0], strings.Join(lines[max(0, len(lines)-logLinesShown):], "\n"))
	}
}
