package dial

import (
	"context"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"tailrace/internal/spec"
	"tailrace/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func open(t *testing.T, d *Dialer, c spec.Connection) (*pgx.Conn, error) {
	t.Helper()
	config, err := d.Postgres(c)
	require.NoError(t, err)
	return openConfig(t, config)
}

func openConfig(t *testing.T, config *pgx.ConnConfig) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(t.Context(), config)
	if err == nil {
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
	}
	return conn, err
}

// refusal requires that the connection is refused for good, and returns why.
func refusal(t *testing.T, d *Dialer, c spec.Connection) string {
	t.Helper()
	_, err := open(t, d, c)
	refused := AsRefusal(err)
	require.NotNil(t, refused, "%v", err)
	return refused.Cause
}

func through(bastion *testenv.SSHServer, url string) spec.Connection {
	return spec.Connection{
		URL: strings.Replace(url, "127.0.0.1", testenv.BehindSSH, 1),
		SSH: &spec.SSH{Host: bastion.Address, User: bastion.User, HostKey: bastion.HostKey, PrivateKey: bastion.PrivateKey},
	}
}
