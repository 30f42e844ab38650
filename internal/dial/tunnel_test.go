package dial

import (
	"context"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"tailrace/internal/spec"
	"tailrace/test/testenv"
)

func tunnelledConfig(t *testing.T) (*testenv.SSHServer, *testenv.Database, *pgx.ConnConfig) {
	bastion, db := testenv.NewSSHServer(t), testenv.TargetDB(t)
	config, err := new(Dialer).Postgres(through(bastion, db.URL))
	require.NoError(t, err)
	return bastion, db, config
}

func mustOpen(t *testing.T, config *pgx.ConnConfig) *pgx.Conn {
	conn, err := openConfig(t, config)
	require.NoError(t, err)
	return conn
}

func TestSessionsShareATunnelThatEndsWithTheLast(t *testing.T) {
	bastion, _, config := tunnelledConfig(t)
	first, second := mustOpen(t, config), mustOpen(t, config.Copy())
	require.NoError(t, first.Close(t.Context()))

	var echoed string
	beyondTheWindow := strings.Repeat("x", 5<<20)
	require.NoError(t, second.QueryRow(t.Context(), `SELECT $1::text`, beyondTheWindow).Scan(&echoed))
	assert.Len(t, echoed, len(beyondTheWindow))
	assert.EqualValues(t, 1, bastion.SignIns.Load())

	require.NoError(t, second.Close(t.Context()))
	testenv.Await(t, "the tunnel to close", func() bool { return bastion.Open.Load() == 0 })
	require.NoError(t, mustOpen(t, config).Ping(t.Context()))
}

func TestATunnelNeedsThePinnedKeyAndALogin(t *testing.T) {
	bastion, db := testenv.NewSSHServer(t), testenv.TargetDB(t)
	strangerKey, stranger := testenv.NewSSHKey(t, "")
	changed := func(change func(*spec.Connection)) spec.Connection {
		c := through(bastion, db.URL)
		change(&c)
		return c
	}
	for want, change := range map[string]func(*spec.Connection){
		"not the pinned one":        func(c *spec.Connection) { c.SSH.HostKey = string(ssh.MarshalAuthorizedKey(stranger.PublicKey())) },
		"did not let tunnel in":     func(c *spec.Connection) { c.SSH.PrivateKey = strangerKey },
		"does not allow forwarding": func(c *spec.Connection) { c.URL = db.URL },
	} {
		assert.Contains(t, refusal(t, &Dialer{}, changed(change)), want)
	}
	_, err := open(t, &Dialer{}, changed(func(c *spec.Connection) { c.SSH.PrivateKey, c.SSH.Password = "", bastion.Password }))
	require.NoError(t, err)
	_, err = new(Dialer).Postgres(changed(func(c *spec.Connection) { c.SSH.PrivateKey = "" }))
	require.ErrorContains(t, err, "needs ssh.private_key or ssh.password")
}

func TestACancelRequestGoesThroughTheTunnel(t *testing.T) {
	_, db, config := tunnelledConfig(t)
	conn := mustOpen(t, config)
	sleeping := conn.PgConn().Exec(t.Context(), `SELECT pg_sleep(600)`)
	db.Await(`SELECT wait_event = 'PgSleep' FROM pg_stat_activity WHERE pid = $1`, conn.PgConn().PID())
	require.NoError(t, conn.PgConn().CancelRequest(t.Context()))
	require.ErrorContains(t, sleeping.Close(), "canceling statement due to user request")
	require.NoError(t, conn.Ping(t.Context()))
}

func TestDeadlinesHoldOnATunnelledSession(t *testing.T) {
	bastion, db, config := tunnelledConfig(t)
	conn := mustOpen(t, config)
	soon, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := conn.WaitForNotification(soon)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NoError(t, conn.Ping(t.Context()), "a read that timed out leaves the session usable")

	// A sleeping backend reads nothing, so every buffer on the way fills up.
	conn.PgConn().Exec(context.Background(), `SELECT pg_sleep(600)`)
	db.Await(`SELECT wait_event = 'PgSleep' FROM pg_stat_activity WHERE pid = $1`, conn.PgConn().PID())
	socket := conn.PgConn().Conn()
	require.NoError(t, socket.SetWriteDeadline(time.Now().Add(300*time.Millisecond)))
	_, err = socket.Write(make([]byte, 64<<20))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	require.NoError(t, socket.Close())
	testenv.Await(t, "the stuck tunnel to close", func() bool { return bastion.Open.Load() == 0 })
}

func TestADroppedTunnelIsNamedAndOpenedAgain(t *testing.T) {
	bastion, _, config := tunnelledConfig(t)
	conn := mustOpen(t, config)
	bastion.Drop()
	_, err := conn.WaitForNotification(t.Context())
	require.ErrorIs(t, err, errTunnelDropped)
	require.NoError(t, mustOpen(t, config).Ping(t.Context()))
}

func TestASilentTunnelIsGivenUp(t *testing.T) {
	bastion, _, config := tunnelledConfig(t)
	quick, err := newTunnel(*through(bastion, "").SSH, new(net.Dialer).DialContext)
	require.NoError(t, err)
	quick.keepAlive, config.DialFunc = 300*time.Millisecond, quick.dial
	conn := mustOpen(t, config)
	bastion.Silent.Store(true)
	_, err = conn.WaitForNotification(t.Context())
	require.ErrorIs(t, err, errTunnelDropped)
}

func TestASignInEndsWithItsContext(t *testing.T) {
	mute, _ := net.Pipe()
	stuck, err := newTunnel(*through(testenv.NewSSHServer(t), "").SSH, func(context.Context, string, string) (net.Conn, error) { return mute, nil })
	require.NoError(t, err)
	soon, cancel := context.WithTimeout(t.Context(), time.Millisecond*50)
	defer cancel()
	_, err = stuck.dial(soon, "tcp", testenv.BehindSSH+":5432")
	require.Error(t, err)
	assert.Nil(t, AsRefusal(err), "it may answer next time")
}

func TestATunnelThatWasEndedPolitelyIsNotShared(t *testing.T) {
	conn, _ := net.Pipe()
	socket := &watchedSocket{Conn: conn}
	held := &tunnel{client: &sshClient{socket: socket, users: 1}}
	require.NotNil(t, held.share())
	require.NoError(t, socket.Close())
	assert.Nil(t, held.share(), "an idle session must not keep a dead tunnel in use")
}
