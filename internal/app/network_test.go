package app

import (
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/store"
	"tailrace/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The gates are only asked: nothing listens at these addresses, and nothing dials them.
func TestWhenLoopbackIsAllowed(t *testing.T) {
	db := testenv.TargetDB(t)
	shared, err := store.Open(t.Context(), db.URL, []byte("a key of enough bytes"))
	require.NoError(t, err)
	defer shared.Close()
	address := netip.MustParseAddrPort("127.0.0.1:5432")
	allows := func(gate *loopbackGate) bool { return gate.allows(t.Context(), address) }
	serverAt := func(ip string, flag bool) *loopbackGate {
		gate := &loopbackGate{store: shared, always: flag}
		require.NoError(t, gate.announce(t.Context(), &net.TCPAddr{IP: net.ParseIP(ip)}))
		return gate
	}

	worker := &loopbackGate{store: shared}
	assert.False(t, allows(worker), "before any server has started")
	exposed := serverAt("0.0.0.0", false)
	assert.False(t, allows(exposed))
	assert.False(t, allows(worker))
	assert.True(t, allows(&loopbackGate{store: shared, always: true}), "a worker's own flag")

	local := serverAt("::1", false)
	assert.True(t, allows(local))
	assert.True(t, allows(worker))
	assert.False(t, allows(exposed), "whatever a later server says")

	db.Exec(`INSERT INTO organizations (name) VALUES ('first'), ('second')`)
	assert.False(t, allows(local))
	assert.False(t, allows(worker))
	local.demoShop.Store(new(address.String()))
	assert.True(t, allows(local), "the demo's own databases")
	assert.False(t, local.allows(t.Context(), netip.MustParseAddrPort("127.0.0.1:5433")))

	assert.True(t, allows(serverAt("0.0.0.0", true)))
	assert.True(t, allows(worker))
	shared.Close()
	assert.True(t, allows(worker), "the last answer stands while the store is away")
}
