package privatepg

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// inheritedDir is how a child on Linux names the directory that it inherits as its first extra file. That name
// needs no right to the directories above it, and is short however long the real path is.
const inheritedDir = "/proc/self/fd/3"

// nobody is the conventional id of the unprivileged account, for images that have no user database.
const nobody = 65534

// adoptCluster returns the account to run PostgreSQL as, which refuses to be root, and gives it the cluster.
// It returns nil if our own account will do.
func adoptCluster(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil //nolint:nilnil // a nil credential is how os/exec spells "our own"
	}
	if runtime.GOOS != "linux" {
		return nil, errors.New("PostgreSQL refuses to run as root: run Tailrace as an ordinary user")
	}
	var owner syscall.Stat_t
	if err := syscall.Stat(dir, &owner); err != nil {
		return nil, fmt.Errorf("stat %s: %w", dir, err)
	}
	if owner.Uid != 0 {
		return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, nil
	}
	account := unprivilegedAccount()
	return account, giveTree(dir, account)
}

func unprivilegedAccount() *syscall.Credential {
	if found, err := user.Lookup("postgres"); err == nil {
		uid, uidErr := strconv.ParseUint(found.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(found.Gid, 10, 32)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		}
	}
	return &syscall.Credential{Uid: nobody, Gid: nobody}
}

// giveTree also covers a cluster that root restored from a copy. The top goes last, to mark the work as done.
func giveTree(top string, account *syscall.Credential) error {
	err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == top {
			return err
		}
		return give(path, account)
	})
	if err != nil {
		return err
	}
	return give(top, account)
}

func give(path string, account *syscall.Credential) error {
	if account == nil {
		return nil
	}
	return os.Lchown(path, int(account.Uid), int(account.Gid))
}

// command prepares a PostgreSQL program to run under the server's account, with none of our secrets or PG*
// variables in its environment.
func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...) //nolint:noctx // killing would strand its children; callers signal it
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.account}
	return cmd
}

// clusterCommand is a command that inherits the locked cluster directory.
func (s *Server) clusterCommand(cluster *os.File, name string, args ...string) *exec.Cmd {
	cmd := s.command(filepath.Join(s.BinDir, name), args...)
	cmd.ExtraFiles = []*os.File{cluster}
	return cmd
}

// childPath names a file of the cluster's directory for a clusterCommand.
func (s *Server) childPath(name string) string {
	if runtime.GOOS == "linux" {
		return filepath.Join(inheritedDir, name)
	}
	return filepath.Join(s.clusterDir(), name)
}
