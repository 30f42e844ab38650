package e2e

import (
	"io"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

// fakePooler passes sessions on to a server, but treats the replication parameter as poolers do.
type fakePooler struct {
	server  string
	refuses bool
}

func (p fakePooler) listen(t *testing.T) (address string) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(t, client)
		}
	}()
	return listener.Addr().String()
}

// serve leaves its errors to the client, which sees the connection close.
func (p fakePooler) serve(t *testing.T, client net.Conn) {
	defer client.Close()
	backend := pgproto3.NewBackend(client, client)
	message, _ := backend.ReceiveStartupMessage()
	startup, ok := message.(*pgproto3.StartupMessage)
	if !ok {
		return
	}
	if startup.Parameters["replication"] != "" && p.refuses {
		backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "08P01", Message: "unsupported startup parameter: replication"})
		_ = backend.Flush()
		return
	}
	delete(startup.Parameters, "replication")
	server, err := new(net.Dialer).DialContext(t.Context(), "tcp", p.server)
	if err != nil {
		return
	}
	defer server.Close()
	encoded, _ := startup.Encode(nil)
	_, _ = server.Write(encoded)
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}

func TestASourceBehindAPoolerIsRefused(t *testing.T) {
	t.Parallel()
	for name, refuses := range map[string]bool{"that refuses replication": true, "that drops the parameter": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			j.Source.Exec(seededTable)
			direct, pooled := j.Source, *j.Source
			address := direct.Cluster.Address()
			pooled.URL = strings.Replace(direct.URL, address, fakePooler{server: address, refuses: refuses}.listen(t), 1)
			j.Source = &pooled
			assert.Contains(t, j.requireFinding("source pooler", report.Fail, "connection pooler"), "direct address")
			j.Source = direct
			j.requireNoFinding("source pooler")
		})
	}
}
