package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	// At shutdown, requests get requestGrace to finish. Long ones are then cancelled, and cut off at requestLimit.
	requestGrace = 500 * time.Millisecond
	requestLimit = 2 * time.Second

	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// serveHTTP starts to serve, and returns the URL at which a browser on this machine finds the handler.
func (in *instance) serveHTTP(address string, handler http.Handler) (string, error) {
	listener, err := new(net.ListenConfig).Listen(in.ctx, "tcp", address)
	if err != nil {
		return "", fmt.Errorf("%w; choose another HOST:PORT with --listen", err)
	}
	if err := in.loopback.announce(in.ctx, listener.Addr()); err != nil {
		return "", errors.Join(err, listener.Close())
	}
	in.start(func(ctx context.Context) error { return serveUntilDone(ctx, listener, handler, in.log) })
	return localURL(listener.Addr()), nil
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	requests, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()
	httpServer := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}

	defer time.AfterFunc(requestGrace, cancelRequests).Stop()
	limit, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestLimit)
	defer cancel()
	if httpServer.Shutdown(limit) != nil {
		return httpServer.Close()
	}
	return nil
}

func localURL(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(tcp.Port)
	}
	return "http://" + address.String()
}
