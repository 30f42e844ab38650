package dial

import (
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// flushLimit is how long a closed session's last bytes get to leave.
const flushLimit = time.Second

var errTunnelDropped = errors.New("the SSH tunnel dropped")

// tunnelled is a session's socket. An SSH channel has no deadlines, which pgx needs, so a pipe stands before it.
type tunnelled struct {
	net.Conn
	remote tunnelledAddress
	socket *watchedSocket
	end    func()
}

func newTunnelled(channel net.Conn, address string, socket *watchedSocket, release func()) *tunnelled {
	near, far := net.Pipe()
	end := sync.OnceFunc(func() {
		_ = channel.Close()
		release()
	})
	// However a copy ends, the session learns of it from the closed pipe.
	go func() {
		_, _ = io.Copy(far, channel)
		_ = far.Close()
	}()
	go func() {
		_, _ = io.Copy(channel, far)
		end()
		// A writer must not block before it reads the server's last words.
		_, _ = io.Copy(io.Discard, far)
	}()
	return &tunnelled{Conn: near, remote: tunnelledAddress(address), socket: socket, end: end}
}

func (c *tunnelled) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	return n, c.explain(err)
}

func (c *tunnelled) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	return n, c.explain(err)
}

func (c *tunnelled) SetDeadline(t time.Time) error     { return unlessEnded(c.Conn.SetDeadline(t)) }
func (c *tunnelled) SetReadDeadline(t time.Time) error { return unlessEnded(c.Conn.SetReadDeadline(t)) }
func (c *tunnelled) SetWriteDeadline(t time.Time) error {
	return unlessEnded(c.Conn.SetWriteDeadline(t))
}

// unlessEnded leaves it to the next read or write to report the end, as a TCP socket does.
func unlessEnded(err error) error {
	if errors.Is(err, io.ErrClosedPipe) {
		return nil
	}
	return err
}

// Close frees the channel even if the database has stopped reading from it.
func (c *tunnelled) Close() error {
	time.AfterFunc(flushLimit, c.end)
	return c.Conn.Close()
}

// RemoteAddr is where pgx sends a cancel request.
func (c *tunnelled) RemoteAddr() net.Addr { return c.remote }

func (c *tunnelled) explain(err error) error {
	if err != nil && c.socket.failed.Load() {
		return errTunnelDropped
	}
	return err
}

// tunnelledAddress is a host and port as the SSH server sees them.
type tunnelledAddress string

func (tunnelledAddress) Network() string  { return "tcp" }
func (a tunnelledAddress) String() string { return string(a) }
