package privatepg_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/privatepg"
	"tailrace/test/testenv"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(ownerVariable); dir != "" {
		runOwner(dir)
	}
	testenv.Main(m)
}

func configFor(dir string) privatepg.Config {
	return privatepg.Config{Dir: dir, BinDir: testenv.BinDir(), Settings: []string{"fsync=off"}}
}

func start(t *testing.T, dir string) *privatepg.Server {
	t.Helper()
	server, err := privatepg.Start(t.Context(), configFor(dir))
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	return server
}

func value(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(context.Background())
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	require.NoError(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

const (
	keepSQL   = `CREATE TABLE kept AS SELECT 'yes' AS v; TABLE kept`
	recallSQL = `TABLE kept`
)

func TestRunsUnderALongPrivatePath(t *testing.T) {
	t.Parallel()
	parent := testenv.Dir(t)
	dir := filepath.Join(parent, strings.Repeat("a long name's \"part\" "+strings.Repeat("x", 100)+"/", 6))
	first := start(t, dir)
	value(t, first.URL("postgres"), keepSQL)
	first.Stop()

	second := start(t, dir)
	assert.Equal(t, "yes", value(t, second.URL("postgres"), recallSQL))
	assert.Equal(t, first.Address(), second.Address())
	for _, private := range []string{parent, dir} {
		info, err := os.Stat(private)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	}
}

func TestOnlyThePasswordGetsIn(t *testing.T) {
	t.Parallel()
	server := start(t, testenv.Dir(t))
	_, err := pgx.Connect(t.Context(), server.URLAs("postgres", "wrong", "postgres"))
	require.ErrorContains(t, err, "password authentication failed")
	url := server.URL("postgres")
	assert.Equal(t, "scram-sha-256", value(t, url, `SELECT string_agg(DISTINCT auth_method, ',') FROM pg_hba_file_rules`))
	assert.Equal(t, "127.0.0.1", value(t, url, `SHOW listen_addresses`))
	assert.Empty(t, value(t, url, `SHOW unix_socket_directories`))
}

func TestASecondOwnerIsRefused(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	first := start(t, dir)
	_, err := privatepg.Start(t.Context(), configFor(dir))
	require.ErrorIs(t, err, privatepg.ErrInUse)
	assert.Equal(t, "1", value(t, first.URL("postgres"), `SELECT 1`))
}

func TestMovesWhenItsPortIsTaken(t *testing.T) {
	t.Parallel()
	dir, other := testenv.Dir(t), start(t, testenv.Dir(t))
	_, port, _ := strings.Cut(other.Address(), ":")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "port"), []byte(port), 0o600))
	assert.NotEqual(t, other.Address(), start(t, dir).Address())
}

func TestFailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	first := start(t, dir)
	first.Stop()
	refusal := func(config privatepg.Config) error {
		_, err := privatepg.Start(t.Context(), config)
		return err
	}
	require.ErrorContains(t, refusal(privatepg.Config{Dir: dir, BinDir: dir}), "does not hold a PostgreSQL server")
	require.ErrorContains(t, refusal(privatepg.Config{Dir: dir, BinDir: first.BinDir, Settings: []string{"no_such=1"}}), "no_such")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "cluster/data/PG_VERSION"), []byte("99\n"), 0o600))
	require.ErrorContains(t, refusal(privatepg.Config{Dir: dir, BinDir: first.BinDir}), "made by PostgreSQL 99")
	require.ErrorContains(t, refusal(privatepg.Config{Dir: dir}), "needs PostgreSQL 99")

	require.NoError(t, os.Remove(filepath.Join(dir, "password")))
	require.ErrorContains(t, refusal(configFor(dir)), "password file")
}
