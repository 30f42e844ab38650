package dial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"tailrace/internal/spec"
)

func sshConfig(settings spec.SSH) (*ssh.ClientConfig, error) {
	pinned, err := settings.HostKeys()
	if err != nil {
		return nil, fmt.Errorf("ssh.host_key: %w", err)
	}
	config := &ssh.ClientConfig{User: settings.User, HostKeyCallback: acceptOnly(pinned), HostKeyAlgorithms: algorithmsFor(pinned)}
	if settings.PrivateKey != "" {
		signer, err := settings.Signer()
		if err != nil {
			return nil, fmt.Errorf("ssh.private_key: %w", err)
		}
		config.Auth = append(config.Auth, ssh.PublicKeys(signer))
	}
	if settings.Password != "" {
		config.Auth = append(config.Auth, ssh.Password(settings.Password), answerWith(settings.Password))
	}
	if len(config.Auth) == 0 {
		return nil, errors.New("the SSH tunnel needs ssh.private_key or ssh.password")
	}
	return config, nil
}

// answerWith serves the servers that ask for a password through PAM.
func answerWith(password string) ssh.AuthMethod {
	return ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
		return slices.Repeat([]string{password}, len(questions)), nil
	})
}

// algorithmsFor makes a server that has several keys present a pinned one. The others come last, so that a server
// without one is reported by the key that it does have.
func algorithmsFor(pinned []ssh.PublicKey) []string {
	var algorithms []string
	for _, key := range pinned {
		if key.Type() == ssh.KeyAlgoRSA {
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		} else {
			algorithms = append(algorithms, key.Type())
		}
	}
	return append(algorithms, ssh.SupportedAlgorithms().HostKeys...)
}

func acceptOnly(pinned []ssh.PublicKey) ssh.HostKeyCallback {
	return func(address string, _ net.Addr, presented ssh.PublicKey) error {
		if slices.ContainsFunc(pinned, func(key ssh.PublicKey) bool { return bytes.Equal(key.Marshal(), presented.Marshal()) }) {
			return nil
		}
		return &Refusal{
			Cause: fmt.Sprintf("the SSH server %s presented the host key %s, which is not the pinned one", address, ssh.FingerprintSHA256(presented)),
			Fix:   "Ask the server's administrator whether its key has changed. Only if so, put the new one in the connection's ssh.host_key.",
		}
	}
}

// sshClient is one signed-in connection to an SSH server.
type sshClient struct {
	*ssh.Client
	socket *watchedSocket
	// users counts the sessions that it carries or is opening. The tunnel guards it.
	users int
}

func signIn(ctx context.Context, conn net.Conn, address string, config *ssh.ClientConfig) (*sshClient, error) {
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	socket := &watchedSocket{Conn: conn}
	session, channels, requests, err := ssh.NewClientConn(socket, address, config)
	switch {
	case err == nil:
		return &sshClient{Client: ssh.NewClient(session, channels, requests), socket: socket}, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("the SSH server %s did not answer in time", address)
	case strings.Contains(err.Error(), "unable to authenticate"): // the library has no type for it
		return nil, &Refusal{
			Cause: fmt.Sprintf("the SSH server %s did not let %s in", address, config.User),
			Fix:   "Correct the tunnel's user and its key or password, or add the key to that user's authorized_keys.",
		}
	}
	return nil, fmt.Errorf("the SSH server %s: %w", address, err)
}

// keepAlive keeps firewalls from forgetting a quiet tunnel, and ends one whose server has stopped answering.
func (c *sshClient) keepAlive(interval time.Duration) {
	ended := make(chan struct{})
	go func() {
		_ = c.Wait() // the sessions report why
		close(ended)
	}()
	for {
		select {
		case <-ended:
			return
		case <-time.After(interval):
		}
		silence := time.AfterFunc(3*interval, func() { _ = c.Close() })
		_, _, _ = c.SendRequest("keepalive@openssh.com", true, nil) // a refusal is an answer too, and a failure ends Wait
		silence.Stop()
	}
}

// watchedSocket knows that it has failed before the channels on it do, which see only an ordinary end of file.
type watchedSocket struct {
	net.Conn
	failed atomic.Bool
}

func (s *watchedSocket) Read(buffer []byte) (int, error) {
	n, err := s.Conn.Read(buffer)
	if err != nil {
		s.failed.Store(true)
	}
	return n, err
}

// Close is all that follows a server's polite goodbye, after which nothing is read.
func (s *watchedSocket) Close() error {
	s.failed.Store(true)
	return s.Conn.Close()
}
