package privatepg

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tailrace/internal/child"
)

// Ports come from below the range that kernels give to outgoing connections, so a restart finds its own still free.
const (
	firstPort    = 20000
	portCount    = 12000
	portAttempts = 50
)

const (
	cannotConnectNow = "57P03"
	probeTimeout     = 5 * time.Second
	logLinesShown    = 8
)

var errPortTaken = errors.New("no free port")

// launch starts the server on the port of the last run if it can, or else on another.
func (s *Server) launch(ctx context.Context, cluster *os.File) error {
	remembered, _ := os.ReadFile(s.path("port"))
	s.port, _ = strconv.Atoi(string(remembered))
	for range portAttempts {
		if s.port != 0 && s.portIsFree(ctx) {
			if err := s.launchOnPort(ctx, cluster); !errors.Is(err, errPortTaken) {
				return err
			}
		}
		s.port = firstPort + rand.IntN(portCount)
	}
	return errors.Join(ctx.Err(), fmt.Errorf("%w on %s", errPortTaken, loopback))
}

func (s *Server) portIsFree(ctx context.Context) bool {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Address())
	return err == nil && listener.Close() == nil
}

func (s *Server) launchOnPort(ctx context.Context, cluster *os.File) error {
	if err := os.WriteFile(s.path("port"), []byte(strconv.Itoa(s.port)), 0o600); err != nil {
		return err
	}
	_ = os.Rename(s.LogPath(), s.LogPath()+".previous") // a first run has none
	logFile, err := os.OpenFile(s.LogPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer logFile.Close()

	cmd := s.clusterCommand(cluster, "postgres", "-D", s.childPath(dataName), "-p", strconv.Itoa(s.port))
	for _, setting := range slices.Concat(s.Settings, []string{"listen_addresses=" + loopback, "unix_socket_directories="}) {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	cmd.Stdout, cmd.Stderr = logFile, logFile
	if s.postmaster, err = child.Start(cmd, fastShutdown); err != nil {
		return err
	}
	if err := s.awaitReady(ctx); err != nil {
		_ = s.postmaster.End(immediateShutdown)
		return err
	}
	return nil
}

// awaitReady has no deadline of its own, because crash recovery takes as long as it takes.
func (s *Server) awaitReady(ctx context.Context) error {
	for {
		err := s.probe(ctx)
		var refusal *pgconn.PgError
		if err == nil || errors.As(err, &refusal) && refusal.Code != cannotConnectNow && s.ownsPort() {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.Done():
			return s.exitReason()
		case <-time.After(pollInterval):
		}
	}
}

func (s *Server) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// ownsPort tells our server's refusal from that of another which took the port first.
func (s *Server) ownsPort() bool { return strings.Contains(s.logText(), "listening on IPv4") }

func (s *Server) exitReason() error {
	log := s.logText()
	if strings.Contains(log, "Address already in use") {
		return errPortTaken
	}
	lines := strings.Split(log, "\n")
	return fmt.Errorf("postgres exited; %s ends:\n%s", s.LogPath(), strings.Join(lines[max(0, len(lines)-logLinesShown):], "\n"))
}

func (s *Server) logText() string {
	log, err := os.ReadFile(s.LogPath())
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(string(log))
}
