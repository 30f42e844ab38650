// Package testenv gives tests real PostgreSQL servers, and leaves nothing behind even if the test binary is killed.
//
//	func TestMain(m *testing.M) { testenv.Main(m) }
//
//	func TestSomething(t *testing.T) {
//		source, target := testenv.SourceDB(t), testenv.TargetDB(t)
//		source.Exec(`CREATE TABLE t (id int PRIMARY KEY)`)
//		...
//	}
//
// TAILRACE_TEST_PG_BIN names the directory of the PostgreSQL binaries to test with.
package testenv

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tailrace/internal/privatepg"
)

// Patience bounds every wait for an event. It is only there to turn a hang into a failure.
const Patience = 2 * time.Minute

const pollInterval = 20 * time.Millisecond

var (
	scratch        *privatepg.Scratch
	source, target sharedCluster
)

// Main runs a package's tests and then removes all that they started. The hooks run first, in order.
func Main(m *testing.M, beforeCleanup ...func()) {
	var err error
	if scratch, err = privatepg.NewScratch("tailrace-test-"); err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
		os.Exit(1)
	}
	code := m.Run()
	for _, hook := range beforeCleanup {
		hook()
	}
	source.stop()
	target.stop()
	if err := scratch.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
		code = 1
	}
	os.Exit(code)
}

// Source is the source cluster that the package's tests share. An open write transaction in any of its databases
// holds up slot creation in all of them, so a test that keeps one open needs NewCluster.
func Source(t testing.TB) *Cluster { return source.get(t) }

// Target is the target cluster that the package's tests share.
func Target(t testing.TB) *Cluster { return target.get(t) }

// SourceDB is a new database in the shared source cluster, owned by a role with REPLICATION.
func SourceDB(t testing.TB) *Database { return Source(t).SourceDB(t) }

// TargetDB is a new database in the shared target cluster, owned by an ordinary role.
func TargetDB(t testing.TB) *Database { return Target(t).NewDB(t) }

// Dir makes a directory that lasts until the package's tests end, however they end.
func Dir(t testing.TB) string {
	t.Helper()
	require.NotNil(t, scratch, "the package's TestMain must call testenv.Main")
	dir, err := os.MkdirTemp(scratch.Dir, "")
	require.NoError(t, err)
	return dir
}

// Size picks the size of a large proof: full if TAILRACE_TEST_FULL=1, and otherwise short.
func Size[T any](short, full T) T {
	if os.Getenv("TAILRACE_TEST_FULL") == "1" {
		return full
	}
	return short
}

// Await polls until the event has happened. Unlike require.Eventually it stays on the test's goroutine,
// so the condition may use require.
func Await(t testing.TB, event string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !happened(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			require.FailNow(t, "gave up waiting for "+event)
		}
	}
}

// sharedCluster starts on first use, so that a package pays only for what it needs.
type sharedCluster struct {
	mutex   sync.Mutex
	cluster *Cluster
}

func (s *sharedCluster) get(t testing.TB) *Cluster {
	t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.cluster == nil {
		s.cluster = startCluster(t, nil)
	}
	return s.cluster
}

func (s *sharedCluster) stop() {
	if s.cluster != nil {
		s.cluster.Crash()
	}
}
