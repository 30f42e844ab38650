package privatepg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tailrace/internal/child"
)

const (
	dataName     = "data"
	draftName    = "draft"
	passwordName = "initial-password"
)

// existingMajor returns the major version that made the cluster, or anyMajor if there is no cluster yet.
func (s *Server) existingMajor() (int, error) {
	if _, err := os.Stat(s.dataDir()); errors.Is(err, fs.ErrNotExist) {
		return anyMajor, nil
	}
	if _, err := os.Stat(s.path("password")); err != nil {
		return 0, fmt.Errorf("the cluster's password file is needed; restore it from a backup: %w", err)
	}
	version, err := os.ReadFile(filepath.Join(s.dataDir(), "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("the cluster is damaged: %w", err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(version)))
	if err != nil {
		return 0, fmt.Errorf("the cluster's PG_VERSION is damaged: %w", err)
	}
	return major, nil
}

// initialize builds the cluster under another name, so that an interrupted initdb is never taken for a cluster.
func (s *Server) initialize(ctx context.Context, cluster *os.File) error {
	draft, passwordFile := filepath.Join(s.clusterDir(), draftName), filepath.Join(s.clusterDir(), passwordName)
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(passwordFile)); err != nil {
		return err
	}
	if err := os.WriteFile(passwordFile, []byte(s.password), 0o600); err != nil {
		return err
	}
	defer os.Remove(passwordFile)
	if err := give(passwordFile, s.account); err != nil {
		return err
	}
	if err := s.runInitdb(ctx, cluster); err != nil {
		return err
	}
	if err := os.Rename(draft, s.dataDir()); err != nil {
		return err
	}
	return cluster.Sync()
}

func (s *Server) runInitdb(ctx context.Context, cluster *os.File) error {
	cmd := s.clusterCommand(cluster, "initdb", "--pgdata", s.childPath(draftName), "--username", superuser,
		"--pwfile", s.childPath(passwordName), "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C")
	if slices.Contains(s.Settings, "fsync=off") {
		cmd.Args = append(cmd.Args, "--no-sync")
	}
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	initdb, err := child.Start(cmd, fastShutdown)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = initdb.Signal(fastShutdown) })()
	if err := initdb.Wait(); err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("initdb: %w: %s", err, bytes.TrimSpace(complaints.Bytes())))
	}
	return nil
}
