// Package privatepg runs a PostgreSQL server that lives in one directory and that only its owner can sign in to.
//
// The directory holds:
//
//	lock           held by the one Tailrace that uses the directory
//	password       the superuser's password
//	port           the port of the last run, which the next one prefers
//	postgres.log   this run's log
//	cluster/data   the data directory; only cluster/ is open to the account that PostgreSQL runs as
package privatepg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"tailrace/internal/child"
	"tailrace/internal/secretfile"
)

const (
	superuser = "postgres"
	loopback  = "127.0.0.1"
	// shutdownGrace is how long a clean shutdown may take; an unresponsive replication client can hold one for ever.
	shutdownGrace = 10 * time.Second
)

// Config says where and how to run the server.
type Config struct {
	// Dir is made if it is missing.
	Dir string
	// BinDir holds initdb and postgres. If it is empty, installed binaries are used, or else fetched once.
	BinDir string
	// Settings are server parameters, each written name=value. A later one overrides an earlier one.
	Settings []string
	// Log is told about slow steps. It may be nil.
	Log *slog.Logger
}

// Server is a running PostgreSQL.
type Server struct {
	Config
	lock       *os.File
	account    *syscall.Credential // nil unless we are root
	password   string
	port       int
	postmaster *child.Process
}

// Start creates the cluster if there is none, clears away what a killed run left, and returns once the server
// accepts connections.
func Start(ctx context.Context, config Config) (*Server, error) {
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return nil, err
	}
	config.Dir = dir
	s := &Server{Config: config}
	if err := os.MkdirAll(s.clusterDir(), 0o700); err != nil {
		return nil, fmt.Errorf("make the PostgreSQL directory: %w", err)
	}
	if err := s.lockDir(ctx); err != nil {
		return nil, err
	}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start PostgreSQL in %s: %w", s.Dir, err), s.lock.Close())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	cluster, err := s.claimCluster(ctx)
	if err != nil {
		return err
	}
	defer cluster.Close()
	if s.account, err = adoptCluster(s.clusterDir()); err != nil {
		return err
	}
	major, err := s.existingMajor()
	if err != nil {
		return err
	}
	if s.BinDir, err = s.findBinaries(ctx, major); err != nil {
		return err
	}
	if s.password, err = secretfile.LoadOrCreate(s.path("password"), rand.Text()); err != nil {
		return err
	}
	if major == anyMajor {
		if err := s.initialize(ctx, cluster); err != nil {
			return err
		}
	}
	return s.launch(ctx, cluster)
}

// Superuser returns the credentials in URL.
func (s *Server) Superuser() (role, password string) { return superuser, s.password }

// URL reaches a database as the superuser.
func (s *Server) URL(database string) string { return s.URLAs(superuser, s.password, database) }

// URLAs reaches a database as another role.
func (s *Server) URLAs(role, password, database string) string {
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(role, password),
		Host: s.Address(), Path: database, RawQuery: "sslmode=disable",
	}
	return address.String()
}

// Address is the host and port that the server listens on.
func (s *Server) Address() string { return net.JoinHostPort(loopback, strconv.Itoa(s.port)) }

// Done is closed once the server has exited, for whatever reason.
func (s *Server) Done() <-chan struct{} { return s.postmaster.Done() }

// Wait blocks until the server has exited, and returns an error unless it did so cleanly.
func (s *Server) Wait() error { return s.postmaster.Wait() }

// LogPath names the server's log file.
func (s *Server) LogPath() string { return s.path("postgres.log") }

// Stop shuts the server down cleanly and frees the directory. It is safe to call twice.
func (s *Server) Stop() {
	impatience := time.AfterFunc(shutdownGrace, func() { _ = s.postmaster.Signal(immediateShutdown) })
	defer impatience.Stop()
	s.end(fastShutdown)
}

// Crash ends the server without a checkpoint, so that the next start has to recover.
func (s *Server) Crash() { s.end(immediateShutdown) }

func (s *Server) end(mode syscall.Signal) {
	// However it exits, its log has the details and the next start recovers.
	_ = s.postmaster.End(mode)
	_ = s.lock.Close()
}

func (s *Server) path(name string) string { return filepath.Join(s.Dir, name) }
func (s *Server) clusterDir() string      { return s.path("cluster") }
func (s *Server) dataDir() string         { return filepath.Join(s.clusterDir(), dataName) }
