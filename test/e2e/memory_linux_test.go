package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

func TestAHugeTransactionPassesInLittleMemory(t *testing.T) {
	t.Parallel()
	const limit = 200_000_000
	j := newJobOn(t, newServer(t), testenv.NewCluster(t).SourceDB(t), testenv.TargetDB(t))
	j.Source.Exec(`CREATE TABLE events (id bigint PRIMARY KEY, payload text, at timestamptz)`)
	j.Apply()
	j.Wait()

	j.Source.Exec(`INSERT INTO events SELECT id, md5(id::text), now() FROM generate_series(1, $1::int) id`,
		testenv.Size(500_000, 5_000_000))
	j.RequireMirrored("events")

	peak, err := j.Server.PeakMemory()
	require.NoError(t, err)
	t.Logf("peak memory: %d MB", peak/1e6)
	assert.Less(t, peak, int64(limit))
	assert.Equal(t, "1", j.Target.Value(`SELECT count(DISTINCT xmin::text) FROM events`), "one transaction arrived as several")
}
