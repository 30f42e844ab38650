package cdc

import (
	"bufio"
	"context"
	"net"
	"time"

	"tailrace/workers/pgsql"
)

const (
	readBufferSize = 256 << 10
	// A read that returns less than shortRead has emptied the socket.
	shortRead = 8 << 10
	// Reading pauses for a tenth of the time that the sender is behind, within these bounds.
	shortestPause = 2 * time.Millisecond
	longestPause  = 25 * time.Millisecond
	// silenceLimit is generous, since a healthy sender says nothing while it works through a large transaction.
	silenceLimit = 5 * time.Minute
)

// pacer lets the socket fill between reads while the sender works through a backlog. An eager reader is woken for
// every message, which costs the source more than decoding does. Only the goroutine that reads may use it.
type pacer struct {
	// streaming is set once the driver has let go of the socket and its deadlines.
	streaming bool
	behind    time.Duration
}

// beneath puts the pacer under TLS, which would otherwise hand over one message at a time.
func (p *pacer) beneath(server pgsql.Server) pgsql.Server {
	server.Config = server.Config.Copy()
	dial := server.Config.DialFunc
	server.Config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		socket, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return bufferedConn{socket, bufio.NewReaderSize(&pacedReader{pacer: p, socket: socket}, readBufferSize)}, nil
	}
	return server
}

type bufferedConn struct {
	net.Conn
	buffered *bufio.Reader
}

func (c bufferedConn) Read(buffer []byte) (int, error) { return c.buffered.Read(buffer) }

type pacedReader struct {
	*pacer
	socket  net.Conn
	drained bool
}

func (r *pacedReader) Read(buffer []byte) (int, error) {
	if !r.streaming {
		return r.socket.Read(buffer)
	}
	if pause := min(r.behind/10, longestPause); r.drained && pause >= shortestPause {
		time.Sleep(pause)
	}
	if err := r.socket.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
		return 0, err
	}
	n, err := r.socket.Read(buffer)
	r.drained = n < shortRead
	return n, err
}
