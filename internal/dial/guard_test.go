package dial

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/spec"
	"tailrace/test/testenv"
)

var noLoopback = &Dialer{AllowsLoopback: func(context.Context, netip.AddrPort) bool { return false }}

// Only the check is called here: nothing is dialled.
func TestWhichAddressesAreRefused(t *testing.T) {
	for want, addresses := range map[string]string{
		"link-local":        "169.254.0.7:5432 [::ffff:169.254.0.7]:5432 [fe80::7%eth0]:5432 [64:ff9b::169.254.0.7]:5432",
		"own machine":       "127.0.0.1:5432 127.8.9.1:5432 [::1]:5432 [::ffff:127.0.0.1]:5432 0.0.0.0:5432 [::]:5432",
		"not a TCP address": "/some/socket",
	} {
		for address := range strings.FieldsSeq(addresses) {
			require.ErrorContains(t, noLoopback.checkAddress(t.Context(), address, "shop"), want, address)
		}
	}
	for _, ip := range metadataServices {
		require.ErrorContains(t, noLoopback.checkAddress(t.Context(), netip.AddrPortFrom(ip, 5432).String(), "shop"), "metadata")
	}
	for _, address := range []string{"10.0.0.7:5432", "[2001:db8::7]:5432", "[64:ff9b::192.0.2.7]:5432"} {
		require.NoError(t, noLoopback.checkAddress(t.Context(), address, "shop"))
	}
}

func TestATunnelIsNotOpenedForALinkLocalAddress(t *testing.T) {
	stub := func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("the stub was asked") }
	guarded, err := newTunnel(*through(testenv.NewSSHServer(t), "").SSH, stub)
	require.NoError(t, err)
	_, err = guarded.dial(t.Context(), "tcp", "169.254.0.7:5432")
	require.ErrorContains(t, err, "link-local")
}

func TestTheGuardSeesTheAddressThatIsDialled(t *testing.T) {
	db, bastion := testenv.TargetDB(t), testenv.NewSSHServer(t)
	assert.Contains(t, refusal(t, noLoopback, spec.Connection{URL: strings.Replace(db.URL, "127.0.0.1", "localhost", 1)}), "own machine")
	assert.Contains(t, refusal(t, noLoopback, through(bastion, db.URL)), "own machine")
	assert.Zero(t, bastion.SignIns.Load())
}

func TestOnlyTheStoresOwnDatabaseIsOffLimits(t *testing.T) {
	store, neighbour := testenv.TargetDB(t), testenv.TargetDB(t)
	store.Exec(`CREATE TYPE the_marker AS ()`)
	d := &Dialer{Store: OwnStore{Address: netip.MustParseAddrPort(store.Cluster.Address()), Database: store.Name, Marker: "the_marker"}}

	_, err := open(t, d, spec.Connection{URL: neighbour.URL})
	require.NoError(t, err)
	guess := strings.Replace(store.URL, store.Password, "guess", 1)
	assert.Equal(t, errOwnStore.Cause, refusal(t, d, spec.Connection{URL: guess}), "no password is tried at the store's address")
	assert.Equal(t, errOwnStore.Cause, refusal(t, d, through(testenv.NewSSHServer(t), store.NewRole("").URL)), "by another route")

	d.Store.Database = ""
	assert.Equal(t, errOwnStore.Cause, refusal(t, d, spec.Connection{URL: neighbour.URL}), "a private store's whole server")
}

func TestOneRefusedAddressOfSeveralIsNotARefusal(t *testing.T) {
	assert.Nil(t, AsRefusal(errors.Join(errOwnStore, errors.New("connection refused"))))
	assert.Equal(t, errOwnStore, AsRefusal(errors.Join(errOwnStore, errOwnStore)))
}
