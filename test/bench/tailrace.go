package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"tailrace/test/testenv"
)

const tailraceName = "tailrace"

const documents = `
{kind: Connection, name: source, url: '%s'}
---
{kind: Connection, name: target, url: '%s'}
---
kind: Job
name: bench
source: {type: cdc, connection: source, include_tables: ['public.*'], keyless: insert_only}
target: {type: sql, connection: target}
`

// tailrace is the built binary, driven through its command line.
type tailrace struct {
	round
	token string
}

func newTailrace(r round) tailrace { return tailrace{r, rand.Text() + rand.Text()} }

func (t tailrace) name() string     { return tailraceName }
func (t tailrace) target() database { return database{t.track.target, tailraceName} }
func (t tailrace) dataDir() string  { return filepath.Join(t.track.scratch.Dir, "tailrace-data") }

func (t tailrace) firstCopy(ctx context.Context) (measurement, error) {
	return t.measure(ctx, "apply", "-f", "-")
}

func (t tailrace) drain(ctx context.Context) (measurement, error) {
	return t.measure(ctx, "resume", "bench")
}

// retire leaves the slot, which goes with the source database.
func (t tailrace) retire(context.Context) error { return os.RemoveAll(t.dataDir()) }

// measure starts a server of its own, so that the peak memory is that of this run.
func (t tailrace) measure(ctx context.Context, start ...string) (m measurement, err error) {
	env := []string{
		"TAILRACE_BOOTSTRAP_EMAIL=bench@example.com", "TAILRACE_BOOTSTRAP_PASSWORD=" + rand.Text(),
		"TAILRACE_BOOTSTRAP_TOKEN=" + t.token,
	}
	server, err := t.track.binary.Start(t.track.scratch.Dir, env, "serve", "--data-dir", t.dataDir(), "--listen", "127.0.0.1:0")
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, server.End(syscall.SIGTERM)) }()
	url, err := server.AwaitOutput(testenv.ListeningLine)
	if err != nil {
		return m, err
	}
	m.took, err = timed(
		func() error { return t.cli(ctx, url, start...) },
		func() error { return t.cli(ctx, url, "wait", "bench", "--timeout", patience.String()) })
	if err != nil {
		return m, fmt.Errorf("%w\n%s", err, server.Output())
	}
	m.peakBytes, _ = server.PeakMemory() // only Linux tells, and zero is printed as unknown
	if err := t.cli(ctx, url, "pause", "bench"); err != nil {
		return m, err
	}
	return m, t.awaitIdleSlots(ctx)
}

func (t tailrace) cli(ctx context.Context, url string, args ...string) error {
	cmd := t.track.binary.Command(ctx, []string{"TAILRACE_URL=" + url, "TAILRACE_TOKEN=" + t.token}, args...)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(documents, t.source().url(), t.target().url()))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("tailrace %s: %w\n%s", args[0], err, output)
	}
	return nil
}
