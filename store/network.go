package store

import (
	"context"
	"net"
	"net/netip"
)

// LoopbackPolicy says when connections may reach the loopback addresses of the machine that dials them.
type LoopbackPolicy string

// The policies. A store that no server has started on has the first.
const (
	LoopbackNever           LoopbackPolicy = "never"
	LoopbackOneOrganization LoopbackPolicy = "one_organization"
	LoopbackAlways          LoopbackPolicy = "always"
)

// SetLoopbackPolicy is how a server tells the workers, which listen on nothing, what it accepts.
func (s *Store) SetLoopbackPolicy(ctx context.Context, policy LoopbackPolicy) error {
	return wrap("save the loopback policy", touched(s.pool.Exec(ctx, `UPDATE network_policy SET loopback = $1`, policy)))
}

// LoopbackAllowed applies the policy to the organizations that exist now.
func (s *Store) LoopbackAllowed(ctx context.Context) (allowed bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT loopback = 'always' OR loopback = 'one_organization' AND (SELECT count(*) FROM organizations) <= 1
		FROM network_policy`).Scan(&allowed)
	return allowed, wrap("read the loopback policy", err)
}

// LoopbackWouldClose reports whether one more organization would end what LoopbackAllowed allows now.
func (s *Store) LoopbackWouldClose(ctx context.Context) (closes bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT loopback = 'one_organization' AND (SELECT count(*) FROM organizations) = 1 FROM network_policy`).Scan(&closes)
	return closes, wrap("read the loopback policy", err)
}

// Whereabouts is how the store's own database can be recognized.
type Whereabouts struct {
	// Address is invalid if the store is reached by a Unix socket.
	Address  netip.AddrPort
	Database string
	// Marker names a relation that no other database has.
	Marker string
}

// Whereabouts reports the address that is really in use, not the name in the URL.
func (s *Store) Whereabouts(ctx context.Context) (found Whereabouts, err error) {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return found, wrap("locate the store", err)
	}
	defer conn.Release()
	if tcp, ok := conn.Conn().PgConn().Conn().RemoteAddr().(*net.TCPAddr); ok {
		found.Address = netip.AddrPortFrom(tcp.AddrPort().Addr().Unmap(), tcp.AddrPort().Port())
	}
	err = conn.QueryRow(ctx, `SELECT current_database(), marker FROM network_policy`).Scan(&found.Database, &found.Marker)
	return found, wrap("locate the store", err)
}
