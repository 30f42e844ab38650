package testenv

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

// SSHServer is a bastion on loopback. It forwards to one host name, which resolves nowhere else.
type SSHServer struct {
	Address string
	// HostKey is one of its two keys, and not the one that a client would pick by itself.
	HostKey string
	// User signs in with PrivateKey or with Password.
	User, PrivateKey, Password string
	// SignIns counts the connections that it has accepted, and Open those that have not ended.
	SignIns, Open atomic.Int64
	// Silent makes it leave keep-alives unanswered.
	Silent atomic.Bool

	mutex   sync.Mutex
	sockets []net.Conn
}

// BehindSSH is the name by which an SSHServer knows loopback.
const BehindSSH = "database.invalid"

// NewSSHServer runs until the test ends.
func NewSSHServer(t testing.TB) *SSHServer {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &SSHServer{Address: listener.Addr().String(), User: "tunnel", Password: rand.Text()}
	config := s.configure(t)
	t.Cleanup(func() {
		require.NoError(t, listener.Close())
		s.Drop()
	})
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			go s.serve(socket, config)
		}
	}()
	return s
}

// NewSSHKey returns a private key's text, encrypted unless the passphrase is empty, and its signer.
func NewSSHKey(t testing.TB, passphrase string) (string, ssh.Signer) {
	t.Helper()
	_, key, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase))
	}
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(block)), signer
}

func (s *SSHServer) configure(t testing.TB) *ssh.ServerConfig {
	_, host := NewSSHKey(t, "")
	private, user := NewSSHKey(t, "")
	s.HostKey, s.PrivateKey = string(ssh.MarshalAuthorizedKey(host.PublicKey())), private
	admit := func(who ssh.ConnMetadata, proved bool) (*ssh.Permissions, error) {
		if who.User() != s.User || !proved {
			return nil, errors.New("denied")
		}
		return &ssh.Permissions{}, nil
	}
	config := &ssh.ServerConfig{
		PublicKeyCallback: func(who ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return admit(who, bytes.Equal(key.Marshal(), user.PublicKey().Marshal()))
		},
		PasswordCallback: func(who ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			return admit(who, string(password) == s.Password)
		},
	}
	otherKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	other, err := ssh.NewSignerFromKey(otherKey)
	require.NoError(t, err)
	config.AddHostKey(other)
	config.AddHostKey(host)
	return config
}

// Drop cuts every connection, as a restart would.
func (s *SSHServer) Drop() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, socket := range s.sockets {
		_ = socket.Close()
	}
	s.sockets = nil
}

func (s *SSHServer) serve(socket net.Conn, config *ssh.ServerConfig) {
	s.mutex.Lock()
	s.sockets = append(s.sockets, socket)
	s.mutex.Unlock()
	_, channels, requests, err := ssh.NewServerConn(socket, config)
	if err != nil {
		return // a failed handshake is the client's to report
	}
	s.SignIns.Add(1)
	s.Open.Add(1)
	defer s.Open.Add(-1)
	go func() {
		for request := range requests {
			if !s.Silent.Load() {
				_ = request.Reply(false, nil)
			}
		}
	}()
	for channel := range channels {
		go forward(channel)
	}
}

func forward(request ssh.NewChannel) {
	var to struct {
		Host string
		Port uint32
		Rest []byte `ssh:"rest"`
	}
	if ssh.Unmarshal(request.ExtraData(), &to) != nil || to.Host != BehindSSH {
		_ = request.Reject(ssh.Prohibited, "not permitted")
		return
	}
	database, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(int(to.Port))) //nolint:noctx // loopback answers at once
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, "connection refused")
		return
	}
	defer database.Close()
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	go func() {
		_, _ = io.Copy(channel, database)
		_ = channel.Close()
	}()
	_, _ = io.Copy(database, channel)
}
