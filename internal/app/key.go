package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tailrace/internal/secretfile"
)

const (
	keyVariable = "TAILRACE_SECRET_KEY"
	keyFile     = "secret.key"
	// keyPatience lets a worker and a first server be started at the same moment.
	keyPatience = 5 * time.Second
)

// secretKey returns the key that seals secrets. It is never a flag, which other users could read in ps.
func secretKey(dataDir string) ([]byte, error) {
	if key := keyFromEnvironment(); key != "" {
		return []byte(key), nil
	}
	key, err := secretfile.LoadOrCreate(filepath.Join(dataDir, keyFile), rand.Text()+rand.Text())
	if err != nil {
		return nil, fmt.Errorf("load the secret key: %w", err)
	}
	return []byte(key), nil
}

// keyFromEnvironment trims as the file's reader does, so that the file's content works as the variable.
func keyFromEnvironment() string { return strings.TrimSpace(os.Getenv(keyVariable)) }

// requireSharedKey keeps a worker from making a key of its own, with which it would take jobs that it cannot run.
func requireSharedKey(ctx context.Context, dataDir string) error {
	if keyFromEnvironment() != "" {
		return nil
	}
	path, deadline := filepath.Join(dataDir, keyFile), time.After(keyPatience)
	for {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return fmt.Errorf("a worker needs the server's secret key, and %s does not exist: "+
				"set %s to the same value for both, or give both the same --data-dir", path, keyVariable)
		case <-time.After(keyPatience / 50):
		}
	}
}
