package privatepg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	fastShutdown      = syscall.SIGINT
	immediateShutdown = syscall.SIGQUIT
	pollInterval      = 20 * time.Millisecond
	// A process that was just killed holds its locks until the kernel has torn it down.
	dyingOwnerGrace = 2 * time.Second
)

// ErrInUse means that another Tailrace is running on the directory.
var ErrInUse = errors.New("another Tailrace is using this data directory")

var errLocked = errors.New("still locked")

func (s *Server) lockDir(ctx context.Context) error {
	lock, err := os.OpenFile(s.path("lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	err = lockWithin(ctx, lock, dyingOwnerGrace)
	if errors.Is(err, errLocked) {
		err = fmt.Errorf("%w (%s is locked): stop it, or choose another --data-dir", ErrInUse, lock.Name())
	}
	if err != nil {
		return errors.Join(err, lock.Close())
	}
	s.lock = lock
	return nil
}

// claimCluster opens and locks the cluster's directory. Every PostgreSQL process inherits that descriptor, so
// getting the lock proves that all those of an earlier run are gone, which a process id never could.
func (s *Server) claimCluster(ctx context.Context) (*os.File, error) {
	cluster, err := os.Open(s.clusterDir())
	if err != nil {
		return nil, err
	}
	if err := s.evictEarlierRun(ctx, cluster); err != nil {
		return nil, errors.Join(err, cluster.Close())
	}
	// PostgreSQL would trust a stale file whose process id has been reused. One from a server that somebody
	// started by hand names the real path, and is left for PostgreSQL to judge.
	if _, dataDir := s.readPIDFile(); dataDir == filepath.Join(inheritedDir, dataName) {
		if err := os.Remove(s.pidFile()); err != nil {
			return nil, errors.Join(err, cluster.Close())
		}
	}
	return cluster, nil
}

func (s *Server) evictEarlierRun(ctx context.Context, cluster *os.File) error {
	err := lockWithin(ctx, cluster, 0)
	for _, mode := range []syscall.Signal{fastShutdown, immediateShutdown} {
		if !errors.Is(err, errLocked) {
			return err
		}
		s.Log.Info("stopping the PostgreSQL that an earlier run left behind", "dir", s.Dir)
		if pid, _ := s.readPIDFile(); pid > 0 {
			// It may exit at any moment, so only the lock tells whether this worked.
			_ = syscall.Kill(pid, mode)
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
		err = lockWithin(ctx, cluster, shutdownGrace)
	}
	if errors.Is(err, errLocked) {
		return errors.New("PostgreSQL processes of an earlier run will not exit: end them, then start again")
	}
	return err
}

func (s *Server) pidFile() string { return filepath.Join(s.dataDir(), "postmaster.pid") }

// readPIDFile returns zero values if the file is missing or half written.
func (s *Server) readPIDFile() (pid int, dataDir string) {
	content, _ := os.ReadFile(s.pidFile())
	lines := strings.Split(string(content), "\n")
	if len(lines) < 2 {
		return 0, ""
	}
	pid, _ = strconv.Atoi(lines[0])
	return pid, lines[1]
}

func lockWithin(ctx context.Context, file *os.File, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return os.NewSyscallError("lock "+file.Name(), err)
		}
		if time.Now().After(deadline) {
			return errLocked
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}
