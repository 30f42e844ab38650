package dial

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/spec"
)

// connect returns the transport that the server saw, or the error's text.
func connect(t *testing.T, d *Dialer, address string, material *spec.TLS) string {
	c := spec.Connection{Name: "c", URL: "postgres://me@" + address, TLS: material}
	require.NoError(t, c.Validate())
	config, err := d.Postgres(c)
	require.NoError(t, err)
	conn, err := pgx.ConnectConfig(t.Context(), config)
	if err != nil {
		return "failed: " + err.Error()
	}
	defer func() { assert.NoError(t, conn.Close(t.Context())) }()
	return "over " + conn.PgConn().ParameterStatus("transport")
}

func TestSSLModesMeanWhatTheyDoInLibpq(t *testing.T) {
	server, stranger := newIdentity(t), newIdentity(t)
	port := startServer(t, server.serverConfig(t))
	byName, byIP, withoutTLS := "localhost:"+port, "127.0.0.1:"+port, "127.0.0.1:"+startServer(t, nil)
	trusted, untrusted := &spec.TLS{CA: server.cert}, &spec.TLS{CA: stranger.cert}
	for _, c := range []struct {
		address, mode string
		material      *spec.TLS
		want          string
	}{
		{byIP, "", nil, "over TLS"},
		{withoutTLS, "", nil, "over plain"},
		{byIP, "disable", nil, "over plain"},
		{byIP, "allow", nil, "over plain"},
		{byIP, "require", nil, "over TLS"},
		{withoutTLS, "require", nil, "refused TLS"},
		{withoutTLS + "," + byIP, "require", nil, "over TLS"},
		{byIP, "require", untrusted, "unknown authority"},
		{byIP, "verify-ca", trusted, "over TLS"},
		{byIP, "verify-ca", untrusted, "unknown authority"},
		{byName, "verify-full", trusted, "over TLS"},
		{byIP, "verify-full", trusted, "IP SANs"},
		{byName, "verify-full", nil, "unknown authority"},
		{byIP, "require", &spec.TLS{Cert: stranger.cert, Key: stranger.key}, "over mutual TLS"},
	} {
		assert.Contains(t, connect(t, &Dialer{}, c.address+"/shop?sslmode="+c.mode, c.material), c.want, c.address+" "+c.mode)
	}
}

func TestNothingComesFromTheServersMachine(t *testing.T) {
	home, own := t.TempDir(), newIdentity(t)
	require.NoError(t, os.Mkdir(filepath.Join(home, ".postgresql"), 0o700))
	for name, text := range map[string]string{
		".pgpass": "*:*:*:*:leaked\n", ".pg_service.conf": "[require]\npassword=leaked\n",
		".postgresql/postgresql.crt": own.cert, ".postgresql/postgresql.key": own.key, ".postgresql/root.crt": own.cert,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	t.Setenv("HOME", home)
	address := "127.0.0.1:" + startServer(t, newIdentity(t).serverConfig(t)) + "/shop?sslmode=require"
	for _, value := range []string{"", "require", "1", "not valid"} {
		for _, name := range strings.Fields(`HOST PORT DATABASE USER PASSWORD PASSFILE APPNAME CONNECT_TIMEOUT SSLMODE SSLKEY
			SSLCERT SSLCERTMODE SSLSNI SSLROOTCERT SSLPASSWORD SSLNEGOTIATION TARGETSESSIONATTRS SERVICE SERVICEFILE TZ OPTIONS
			MINPROTOCOLVERSION MAXPROTOCOLVERSION CHANNELBINDING REQUIREAUTH`) {
			t.Setenv("PG"+name, value)
		}
		config, err := new(Dialer).Postgres(spec.Connection{URL: "postgres://me@" + address})
		require.NoError(t, err, value)
		assert.Equal(t, []string{"127.0.0.1", "me", "shop", ""}, []string{config.Host, config.User, config.Database, config.Password})
		assert.Empty(t, config.RuntimeParams)
		assert.Equal(t, 10*time.Second, config.ConnectTimeout)
		assert.Equal(t, "over TLS", connect(t, &Dialer{}, address, nil))
	}
}

func TestLinkLocalAddressesAreRefused(t *testing.T) {
	var d Dialer
	for _, address := range []string{"169.254.0.7:5432", "[::ffff:169.254.0.7]:5432", "[fe80::7%eth0]:5432"} {
		require.ErrorContains(t, d.checkAddress(address), "link-local")
	}
	require.ErrorContains(t, d.checkAddress("/some/socket"), "not a TCP address")
	assert.NoError(t, d.checkAddress("10.0.0.7:5432"))
}

func TestTheCheckSeesTheResolvedAddress(t *testing.T) {
	port := startServer(t, nil)
	d := &Dialer{Check: func(address netip.AddrPort) error { return errors.New("refused " + address.String()) }}
	assert.Contains(t, connect(t, d, "localhost:"+port+"/shop", nil), "refused 127.0.0.1:"+port)
}

func TestACertificateNeedsItsKey(t *testing.T) {
	_, err := new(Dialer).Postgres(spec.Connection{Name: "c", URL: "postgres://me@db", TLS: &spec.TLS{Cert: newIdentity(t).cert}})
	require.ErrorContains(t, err, `connection "c": tls.cert and tls.key must be`)
}
