package privatepg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres"
)

const (
	fetchedMajor  = 18
	fetchPatience = 10 * time.Minute
)

var releases = map[int]embedded.PostgresVersion{
	14: embedded.V14, 15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18,
}

// fetchBinaries downloads a server into the cache, unless an earlier run did.
func (s *Server) fetchBinaries(ctx context.Context, major int) (string, error) {
	if major == anyMajor {
		major = fetchedMajor
	}
	release, known := releases[major]
	if !known {
		return "", fmt.Errorf("the cluster needs PostgreSQL %d: install it, or name its directory with --postgres-bin", major)
	}
	home := filepath.Join(s.cacheDir(), fmt.Sprintf("postgresql-%d", major))
	if err := s.fetchOnce(ctx, release, home); err != nil {
		return "", fmt.Errorf("PostgreSQL %d is not installed and could not be fetched; "+
			"install it, or use --postgres-bin or --database-url: %w", major, err)
	}
	return filepath.Join(home, "bin"), nil
}

// cacheDir avoids root's home, which the server's account cannot enter.
func (s *Server) cacheDir() string {
	if s.account != nil {
		return "/var/cache/tailrace"
	}
	if cache, err := os.UserCacheDir(); err == nil {
		return filepath.Join(cache, "tailrace")
	}
	return s.path("cache")
}

func (s *Server) fetchOnce(ctx context.Context, release embedded.PostgresVersion, home string) error {
	if _, err := os.Stat(home); err == nil {
		return nil
	}
	cache, err := lockCache(ctx, filepath.Dir(home))
	if err != nil {
		return err
	}
	defer cache.Close()
	if _, err := os.Stat(home); err == nil {
		return nil // another process fetched it while we waited
	}
	s.Log.Info("no PostgreSQL is installed: fetching one, once", "version", release, "into", home)
	scratch := home + ".draft"
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	unpacked, err := download(ctx, release, scratch)
	if err != nil {
		return err
	}
	if err := filepath.WalkDir(unpacked, openToAll); err != nil {
		return err
	}
	return os.Rename(unpacked, home)
}

func lockCache(ctx context.Context, dir string) (*os.File, error) {
	if _, err := os.Stat(dir); err != nil {
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755)); err != nil {
			return nil, err
		}
	}
	cache, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := lockWithin(ctx, cache, fetchPatience); err != nil {
		return nil, errors.Join(err, cache.Close())
	}
	return cache, nil
}

// download uses the library only for its binaries. It offers no way to do that but Start, which unpacks and then
// clears the data directory: naming one that cannot exist stops it there.
func download(ctx context.Context, release embedded.PostgresVersion, scratch string) (string, error) {
	unpacked, impossible := filepath.Join(scratch, "unpacked"), filepath.Join(os.DevNull, "data")
	runtimeDir := filepath.Join(scratch, "runtime")
	config := embedded.DefaultConfig().Version(release).Port(0).Logger(io.Discard).
		CachePath(scratch).BinariesPath(unpacked).RuntimePath(runtimeDir).DataPath(impossible)
	stopped := make(chan error, 1)
	go func() { stopped <- embedded.NewDatabase(config).Start() }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case cause := <-stopped:
		// The library makes its runtime directory only after the whole archive is out.
		if _, err := os.Stat(runtimeDir); err != nil {
			return "", cause
		}
		return unpacked, nil
	}
}

// openToAll undoes a strict umask, since another account runs these files.
func openToAll(path string, entry fs.DirEntry, err error) error {
	if err != nil || entry.Type()&fs.ModeSymlink != 0 {
		return err
	}
	return os.Chmod(path, 0o755)
}
