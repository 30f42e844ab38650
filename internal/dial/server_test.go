package dial

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

// identity is a self-signed certificate for localhost, and so its own authority.
type identity struct{ cert, key string }

func newIdentity(t *testing.T) identity {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return identity{
		cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
}

func (i identity) serverConfig(t *testing.T) *tls.Config {
	pair, err := tls.X509KeyPair([]byte(i.cert), []byte(i.key))
	require.NoError(t, err)
	return &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequestClientCert}
}

// startServer speaks PostgreSQL's handshake, and reports how the client arrived in the parameter "transport".
func startServer(t *testing.T, config *tls.Config) (port string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			// A failed handshake is the client's to report.
			_ = greet(conn, config)
			_ = conn.Close()
		}
	}()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func greet(conn net.Conn, config *tls.Config) error {
	backend := pgproto3.NewBackend(conn, conn)
	message, err := backend.ReceiveStartupMessage()
	if err != nil {
		return err
	}
	if _, asksForTLS := message.(*pgproto3.SSLRequest); asksForTLS {
		return negotiate(conn, config)
	}
	backend.Send(&pgproto3.AuthenticationOk{})
	backend.Send(&pgproto3.ParameterStatus{Name: "transport", Value: transportOf(conn)})
	backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
	if err := backend.Flush(); err != nil {
		return err
	}
	_, err = backend.Receive()
	return err
}

func negotiate(conn net.Conn, config *tls.Config) error {
	if config == nil {
		_, err := conn.Write([]byte("N"))
		return err
	}
	if _, err := conn.Write([]byte("S")); err != nil {
		return err
	}
	return greet(tls.Server(conn, config), nil)
}

func transportOf(conn net.Conn) string {
	secure, ok := conn.(*tls.Conn)
	if !ok {
		return "plain"
	}
	if len(secure.ConnectionState().PeerCertificates) > 0 {
		return "mutual TLS"
	}
	return "TLS"
}
