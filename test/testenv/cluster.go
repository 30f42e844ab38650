package testenv

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/internal/privatepg"
)

// Without fsync a cluster still survives a crash of its processes, which is all that a test can do to it.
var defaultSettings = []string{
	"wal_level=logical", "max_replication_slots=100", "max_wal_senders=100", "max_connections=400",
	"max_prepared_transactions=10", "shared_buffers=64MB", "fsync=off", "log_checkpoints=off",
}

// Cluster is a running PostgreSQL server.
type Cluster struct {
	server *privatepg.Server
	config privatepg.Config
	// disposable clusters end with their test, so nothing in them needs dropping.
	disposable bool
}

// BinDir is the directory of the PostgreSQL binaries that tests were asked to use, or empty for the installed ones.
func BinDir() string { return os.Getenv("TAILRACE_TEST_PG_BIN") }

// NewCluster starts a cluster for this test alone. Each setting is written name=value.
func NewCluster(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	c := startCluster(t, settings)
	c.disposable = true
	t.Cleanup(func() {
		c.Crash()
		require.NoError(t, os.RemoveAll(c.config.Dir))
	})
	return c
}

func startCluster(t testing.TB, settings []string) *Cluster {
	t.Helper()
	c := &Cluster{config: privatepg.Config{Dir: Dir(t), BinDir: BinDir(), Settings: defaultSettings}}
	c.Start(t, settings...)
	return c
}

// Start brings a stopped cluster back at the same address, with any further settings.
func (c *Cluster) Start(t testing.TB, settings ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	c.config.Settings = slices.Concat(c.config.Settings, settings)
	server, err := privatepg.Start(ctx, c.config)
	require.NoError(t, err)
	previous := c.server
	c.server = server
	if previous != nil {
		require.Equal(t, previous.Address(), server.Address(), "another process took the cluster's port")
	}
}

// Stop shuts the cluster down cleanly.
func (c *Cluster) Stop() { c.server.Stop() }

// Crash ends the cluster without a checkpoint.
func (c *Cluster) Crash() { c.server.Crash() }

// Restart stops the cluster cleanly and starts it again, with any further settings.
func (c *Cluster) Restart(t testing.TB, settings ...string) {
	t.Helper()
	c.Stop()
	c.Start(t, settings...)
}

// Address is the cluster's host and port.
func (c *Cluster) Address() string { return c.server.Address() }

// Log is what the server has logged since it last started.
func (c *Cluster) Log(t testing.TB) string {
	t.Helper()
	log, err := os.ReadFile(c.server.LogPath())
	require.NoError(t, err)
	return string(log)
}

// Tool finds a client program, such as pgbench, beside the cluster's binaries or on PATH.
func (c *Cluster) Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := FindTool(c.server, name)
	require.NoError(t, err, "`go tool task setup` installs PostgreSQL's client programs")
	return path
}

// FindTool is Cluster.Tool for programs that are not tests.
func FindTool(server *privatepg.Server, name string) (string, error) {
	if path, err := exec.LookPath(filepath.Join(server.BinDir, name)); err == nil {
		return path, nil
	}
	return exec.LookPath(name)
}
