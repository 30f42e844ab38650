// Package dial turns a Connection document into a client's configuration, taking nothing from the machine that
// Tailrace runs on: no PG* variables, password files, service files, key files or Unix sockets.
package dial

import (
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
	// Check, if set, may refuse further addresses. It sees each one after name resolution, just before it is dialled.
	Check func(address netip.AddrPort) error
}

func (d *Dialer) netDialer() *net.Dialer {
	return &net.Dialer{
		Timeout:         connectTimeout,
		KeepAliveConfig: keepAlive,
		Control:         func(_, address string, _ syscall.RawConn) error { return d.checkAddress(address) },
	}
}

// checkAddress runs on the socket's own address, so a name that resolves differently later gains nothing.
func (d *Dialer) checkAddress(text string) error {
	address, err := netip.ParseAddrPort(text)
	if err != nil {
		return fmt.Errorf("%s is not a TCP address", text)
	}
	ip := address.Addr().Unmap()
	if isLinkLocal(ip) {
		return linkLocalRefusal(ip)
	}
	if d != nil && d.Check != nil {
		return d.Check(netip.AddrPortFrom(ip, address.Port()))
	}
	return nil
}
