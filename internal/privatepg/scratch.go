package privatepg

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// janitorScript waits for its input to close, which happens however we die. Orphaned servers then stop by
// themselves, and it gives them a moment before it removes their files.
const janitorScript = `
read -r _
for _ in 1 2 3 4 5 6 7 8 9 10; do
	[ -z "$(find "$1" -name postmaster.pid 2>/dev/null)" ] && rm -rf "$1" && exit
	sleep 1
done
rm -rf "$1"`

// Scratch is a temporary directory for servers, which is removed even if this process is killed.
type Scratch struct {
	Dir      string
	janitor  *exec.Cmd
	lifeline io.Closer
}

// NewScratch makes the directory, and starts the process that will remove it.
func NewScratch(prefix string) (*Scratch, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return nil, err
	}
	janitor := exec.Command("sh", "-c", janitorScript, "janitor", dir) //nolint:noctx // it has to outlive us
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := janitor.StdinPipe()
	if err == nil {
		err = janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return &Scratch{Dir: dir, janitor: janitor, lifeline: lifeline}, nil
}

// Close removes the directory.
func (s *Scratch) Close() error {
	return errors.Join(os.RemoveAll(s.Dir), s.lifeline.Close(), s.janitor.Wait())
}
