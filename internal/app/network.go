package app

import (
	"context"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"tailrace/internal/dial"
	"tailrace/store"
)

// policyPatience keeps a store that is away from holding up a job's connections.
const policyPatience = 2 * time.Second

// Network holds the flag that widens what connections may reach.
type Network struct {
	AllowLoopback bool `help:"Let every organization's connections reach this machine's loopback addresses."`
}

// loopbackGate decides whether this process dials loopback addresses for connections.
type loopbackGate struct {
	store *store.Store
	// always is the operator's flag.
	always bool
	// exposed is set if this process listens beyond loopback, whatever another server has told the store since.
	exposed atomic.Bool
	// demoShop is the address of the demo's own databases.
	demoShop atomic.Pointer[string]
	// lastAnswer stands while the store is away, since jobs go on without it.
	lastAnswer atomic.Bool
}

func (g *loopbackGate) allows(ctx context.Context, address netip.AddrPort) bool {
	if shop := g.demoShop.Load(); g.always || shop != nil && *shop == address.String() {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, policyPatience)
	defer cancel()
	_ = g.refresh(ctx) // the scheduler reports a store that is away
	return !g.exposed.Load() && g.lastAnswer.Load()
}

func (g *loopbackGate) refresh(ctx context.Context) error {
	allowed, err := g.store.LoopbackAllowed(ctx)
	if err == nil {
		g.lastAnswer.Store(allowed)
	}
	return err
}

// announce tells every worker on the store what a server that listens at the address accepts.
func (g *loopbackGate) announce(ctx context.Context, listening net.Addr) error {
	policy := store.LoopbackNever
	if tcp, ok := listening.(*net.TCPAddr); g.always {
		policy = store.LoopbackAlways
	} else if ok && tcp.IP.IsLoopback() {
		policy = store.LoopbackOneOrganization
	}
	g.exposed.Store(policy == store.LoopbackNever)
	if err := g.store.SetLoopbackPolicy(ctx, policy); err != nil {
		return err
	}
	return g.refresh(ctx)
}

// guardNetwork makes the dialer, once the store is open. A private store has its whole server to itself.
func (in *instance) guardNetwork(privateStore bool) error {
	own, err := in.store.Whereabouts(in.ctx)
	if err != nil {
		return err
	}
	if privateStore {
		own.Database = ""
	}
	in.loopback.store = in.store
	in.dialer = &dial.Dialer{Store: dial.OwnStore(own), AllowsLoopback: in.loopback.allows}
	return in.loopback.refresh(in.ctx)
}
