package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"tailrace/internal/child"
)

// ListeningLine matches the line in which a server prints its URL.
var ListeningLine = regexp.MustCompile(`listening on (http://\S+)\n`)

var peakMemoryLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// Binary is the path of a built tailrace.
type Binary string

// Build compiles tailrace into the directory.
func Build(ctx context.Context, dir string) (Binary, error) {
	path := filepath.Join(dir, "tailrace")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", path, "tailrace").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build tailrace: %w\n%s", err, output)
	}
	return Binary(path), nil
}

// Command prepares a run that sees no TAILRACE_ variables but those in env.
func (b Binary) Command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TAILRACE_") })
	if BinDir() != "" {
		inherited = append(inherited, "TAILRACE_POSTGRES_BIN="+BinDir())
	}
	cmd := exec.CommandContext(ctx, string(b), args...)
	cmd.Env = slices.Concat(inherited, env)
	return cmd
}

// Process is a long-running tailrace command.
type Process struct {
	*child.Process
	outputPath string
}

// Start runs a command in the background, with all that it prints kept in a new file in outputDir.
func (b Binary) Start(outputDir string, env []string, args ...string) (*Process, error) {
	output, err := os.CreateTemp(outputDir, "output-")
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := b.Command(context.Background(), env, args...)
	cmd.Stdout, cmd.Stderr = output, output
	process, err := child.Start(cmd, syscall.SIGKILL)
	if err != nil {
		return nil, err
	}
	return &Process{Process: process, outputPath: output.Name()}, nil
}

// Output is all that the process has printed.
func (p *Process) Output() string {
	output, err := os.ReadFile(p.outputPath)
	if err != nil {
		return err.Error()
	}
	return string(output)
}

// AwaitOutput waits until the output matches, and returns the pattern's last group.
func (p *Process) AwaitOutput(pattern *regexp.Regexp) (string, error) {
	deadline := time.After(Patience)
	for exited := false; ; {
		if match := pattern.FindStringSubmatch(p.Output()); match != nil {
			return match[len(match)-1], nil
		}
		if exited {
			return "", fmt.Errorf("tailrace exited without printing %q:\n%s", pattern, p.Output())
		}
		select {
		case <-p.Done():
			exited = true
		case <-deadline:
			return "", fmt.Errorf("tailrace never printed %q:\n%s", pattern, p.Output())
		case <-time.After(pollInterval):
		}
	}
}

// PeakMemory is the most bytes that the process has had resident. It needs Linux.
func (p *Process) PeakMemory() (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
	if err != nil {
		return 0, err
	}
	match := peakMemoryLine.FindSubmatch(status)
	if match == nil {
		return 0, errors.New("the process has exited")
	}
	kibibytes, err := strconv.ParseInt(string(match[1]), 10, 64)
	return kibibytes * 1024, err
}
