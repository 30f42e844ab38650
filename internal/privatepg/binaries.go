package privatepg

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const (
	anyMajor    = 0
	oldestMajor = 14
)

// usualPlaces are where Debian, Red Hat, SUSE, Alpine, a source build, Homebrew and Postgres.app put the server.
var usualPlaces = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/lib/postgresql[0-9]*/bin",
	"/usr/libexec/postgresql[0-9]*",
	"/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findBinaries returns a directory with a server of the wanted major version that the server's account can run.
func (s *Server) findBinaries(ctx context.Context, wanted int) (string, error) {
	if s.BinDir != "" {
		dir, err := filepath.Abs(s.BinDir)
		if err != nil {
			return "", err
		}
		return dir, s.checkBinaries(dir, wanted)
	}
	for _, dir := range installedDirs() {
		if s.checkBinaries(dir, wanted) == nil {
			return dir, nil
		}
	}
	dir, err := s.fetchBinaries(ctx, wanted)
	if err != nil {
		return "", err
	}
	return dir, s.checkBinaries(dir, wanted)
}

// installedDirs lists PATH's server first, then each usual place from its newest version down.
func installedDirs() []string {
	var dirs []string
	if onPath, err := exec.LookPath("postgres"); err == nil {
		if resolved, err := filepath.EvalSymlinks(onPath); err == nil {
			dirs = append(dirs, filepath.Dir(resolved))
		}
	}
	for _, pattern := range usualPlaces {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return dirs
}

func (s *Server) checkBinaries(dir string, wanted int) error {
	major, err := s.majorOf(dir)
	switch {
	case err != nil:
		return err
	case wanted != anyMajor && major != wanted:
		return fmt.Errorf("the cluster was made by PostgreSQL %d, but %s holds PostgreSQL %d", wanted, dir, major)
	case major < oldestMajor:
		return fmt.Errorf("%s holds PostgreSQL %d, and Tailrace needs %d or newer", dir, major, oldestMajor)
	}
	return nil
}

func (s *Server) majorOf(dir string) (int, error) {
	if _, err := os.Stat(filepath.Join(dir, "initdb")); err != nil {
		return 0, fmt.Errorf("%s does not hold a PostgreSQL server: %w", dir, err)
	}
	output, err := s.command(filepath.Join(dir, "postgres"), "--version").CombinedOutput()
	if os.IsPermission(err) && s.account != nil {
		return 0, fmt.Errorf("PostgreSQL refuses to run as root, and user %d may not run the one in %s: "+
			"install it where every user can reach it", s.account.Uid, dir)
	}
	if err != nil {
		return 0, fmt.Errorf("run the PostgreSQL in %s: %w %s", dir, err, output)
	}
	match := versionPattern.FindSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("the postgres in %s reports an unknown version: %s", dir, output)
	}
	return strconv.Atoi(string(match[1]))
}
