package pgsql

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"
)

// Pool lends sessions to the parts of a copy. Its callers bound how many there are.
type Pool struct {
	Server   Server
	Settings Settings

	mu   sync.Mutex
	idle []*pgx.Conn
}

// Use lends a session. One that saw an error is closed rather than lent again, since its state is unknown.
func (p *Pool) Use(ctx context.Context, use func(*pgx.Conn) error) error {
	conn, err := p.take(ctx)
	if err != nil {
		return err
	}
	reusable := false
	defer func() { p.giveBack(conn, reusable) }()
	err = use(conn)
	reusable = err == nil && ctx.Err() == nil
	return p.Server.Explain(err)
}

func (p *Pool) take(ctx context.Context) (*pgx.Conn, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		conn := p.idle[last]
		p.idle = p.idle[:last]
		return conn, nil
	}
	p.mu.Unlock()
	return p.Server.Connect(ctx, p.Settings)
}

func (p *Pool) giveBack(conn *pgx.Conn, reusable bool) {
	if !reusable {
		Close(conn)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, conn)
}

// Close ends the sessions that are not in use. The pool can be used again afterwards.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.idle {
		Close(conn)
	}
	p.idle = nil
}
