package dial

import (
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
func connect(t *testing.T, address string) string {
	c := spec.Connection{Name: "c", URL: "postgres://me@" + address}
	require.NoError(t, c.Validate())
	config, err := new(Dialer).Postgres(c)
	require.NoError(t, err)
	conn, err := pgx.ConnectConfig(t.Context(), config)
	if err != nil {
		return "failed: " + err.Error()
	}
	defer func() { assert.NoError(t, conn.Close(t.Context())) }()
	return "over " + conn.PgConn().ParameterStatus("transport")
}

func TestTheNextHostIsTriedIfOneLacksTLS(t *testing.T) {
	hosts := "127.0.0.1:" + startServer(t, nil) + ",127.0.0.1:" + startServer(t, newIdentity(t).serverConfig(t))
	assert.Equal(t, "over TLS", connect(t, hosts+"/shop?sslmode=require"))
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
		assert.Equal(t, "over TLS", connect(t, address))
	}
}

func TestACertificateNeedsItsKey(t *testing.T) {
	_, err := new(Dialer).Postgres(spec.Connection{Name: "c", URL: "postgres://me@db", TLS: &spec.TLS{Cert: newIdentity(t).cert}})
	require.ErrorContains(t, err, `connection "c": tls.cert and tls.key must be`)
}
