// Package child runs processes that must not outlive their parent.
package child

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Process is a started command.
type Process struct {
	*os.Process
	done chan struct{}
	err  error
}

// Start runs cmd in a process group of its own, so that Ctrl-C reaches only the parent, which decides the order of
// shutdown. On Linux the process gets the signal onOrphan if the parent dies first.
func Start(cmd *exec.Cmd, onOrphan syscall.Signal) (*Process, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	signalWhenOrphaned(cmd.SysProcAttr, onOrphan)

	process := &Process{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel takes the forking thread for the parent, so that thread must live as long as the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		process.Process = cmd.Process
		started <- err
		if err == nil {
			process.err = cmd.Wait()
			close(process.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return process, nil
}

// Done is closed once the process has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the process has exited, and returns how. It may be called many times.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// End sends the signal and waits for the exit. A process that has already exited is left alone.
func (p *Process) End(signal syscall.Signal) error {
	_ = p.Signal(signal) // fails only if the process is gone
	return p.Wait()
}
