package dial

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/semaphore"

	"tailrace/internal/spec"
)

const tunnelKeepAlive = 10 * time.Second

// tunnel carries all of one config's sessions over one SSH connection, since sshd turns away bursts of new ones.
// The connection opens with the first session and closes with the last, so a tunnel itself needs no closing.
type tunnel struct {
	address   string
	config    *ssh.ClientConfig
	reach     pgconn.DialFunc
	keepAlive time.Duration
	// opening lets one caller at a time sign in.
	opening *semaphore.Weighted

	mu     sync.Mutex
	client *sshClient
}

func newTunnel(settings spec.SSH, reach pgconn.DialFunc) (*tunnel, error) {
	address, err := settings.Address()
	if err != nil {
		return nil, fmt.Errorf("ssh.host: %w", err)
	}
	config, err := sshConfig(settings)
	return &tunnel{address: address, config: config, reach: reach, keepAlive: tunnelKeepAlive, opening: semaphore.NewWeighted(1)}, err
}

// leaveUnresolved hands a name to the SSH server as it is, since it may exist only in that network.
func leaveUnresolved(_ context.Context, host string) ([]string, error) { return []string{host}, nil }

func (t *tunnel) dial(ctx context.Context, _, address string) (net.Conn, error) {
	if literal, err := netip.ParseAddrPort(address); err == nil && isLinkLocal(literal.Addr()) {
		return nil, linkLocalRefusal(literal.Addr())
	}
	client, err := t.acquire(ctx)
	if err != nil {
		return nil, err
	}
	channel, err := client.DialContext(ctx, "tcp", address)
	if err != nil {
		t.release(client)
		return nil, t.explain(err, address)
	}
	return newTunnelled(channel, address, client.socket, func() { t.release(client) }), nil
}

func (t *tunnel) explain(err error, address string) error {
	if rejected, ok := errors.AsType[*ssh.OpenChannelError](err); ok && rejected.Reason == ssh.Prohibited {
		return &Refusal{
			Cause: fmt.Sprintf("the SSH server %s does not allow forwarding to %s", t.address, address),
			Fix:   "Allow it in the server's AllowTcpForwarding and PermitOpen, and in the key's options in authorized_keys.",
		}
	}
	return fmt.Errorf("the SSH server %s could not reach %s: %w", t.address, address, err)
}

func (t *tunnel) acquire(ctx context.Context) (*sshClient, error) {
	if err := t.opening.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.opening.Release(1)
	if client := t.share(); client != nil {
		return client, nil
	}
	conn, err := t.reach(ctx, "tcp", t.address)
	if err != nil {
		return nil, fmt.Errorf("the SSH server: %w", err)
	}
	client, err := signIn(ctx, conn, t.address, t.config)
	if err != nil {
		return nil, err
	}
	go client.keepAlive(t.keepAlive)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.client, client.users = client, 1
	return client, nil
}

// share returns the open client, if there is one.
func (t *tunnel) share() *sshClient {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.client == nil || t.client.users == 0 || t.client.socket.failed.Load() {
		return nil
	}
	t.client.users++
	return t.client
}

func (t *tunnel) release(client *sshClient) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if client.users--; client.users == 0 {
		_ = client.Close()
	}
}
