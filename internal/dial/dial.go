// Package dial turns a Connection document into a client's configuration, taking nothing from the machine that
// Tailrace runs on: no PG* variables, password files, service files, key files or Unix sockets.
package dial

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"syscall"
	"time"
)

const connectTimeout = 10 * time.Second

// keepAlive notices a peer that has vanished within a minute.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 30 * time.Second, Interval: 10 * time.Second, Count: 3}

// Dialer reaches the addresses that connections name. The zero value refuses only link-local ones.
type Dialer struct {
	// Store is the database that no connection may reach.
	Store OwnStore
	// AllowsLoopback, if set, is asked each time that one of this machine's loopback addresses is about to be dialled.
	AllowsLoopback func(context.Context, netip.AddrPort) bool
}

// netDialer dials for a connection to the database.
func (d *Dialer) netDialer(database string) *net.Dialer {
	return &net.Dialer{
		Timeout:         connectTimeout,
		KeepAliveConfig: keepAlive,
		ControlContext: func(ctx context.Context, _, address string, _ syscall.RawConn) error {
			return d.checkAddress(ctx, address, database)
		},
	}
}

// checkAddress runs on the socket's own address, so a name that resolves differently later gains nothing.
func (d *Dialer) checkAddress(ctx context.Context, text, database string) error {
	address, err := netip.ParseAddrPort(text)
	if err != nil {
		return fmt.Errorf("%s is not a TCP address", text)
	}
	address = netip.AddrPortFrom(destination(address.Addr()), address.Port())
	switch ip := address.Addr(); {
	case isLinkLocal(ip):
		return linkLocalRefusal(ip)
	case d.Store.isAt(address, database):
		return errOwnStore
	case ip.IsLoopback() && d.AllowsLoopback != nil && !d.AllowsLoopback(ctx, address):
		return &Refusal{
			Cause: fmt.Sprintf("%s is Tailrace's own machine, which connections may reach only while Tailrace "+
				"listens on loopback and has one organization", ip),
			Fix: "Use the database's network address, or ask the operator to start Tailrace with --allow-loopback.",
		}
	}
	return nil
}

// destination is where the kernel sends a connection to ip.
func destination(ip netip.Addr) netip.Addr {
	switch ip = ip.Unmap().WithZone(""); ip {
	case netip.IPv4Unspecified():
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case netip.IPv6Unspecified():
		return netip.IPv6Loopback()
	}
	return ip
}
