package main

import (
	"context"
	"path/filepath"

	"tailrace/internal/privatepg"
	"tailrace/test/testenv"
)

// settings keep checkpoints and autovacuum out of a run, and let a subscription's workers start without a wait.
var settings = []string{
	"wal_level=logical", "shared_buffers=1GB", "autovacuum=off", "checkpoint_timeout=1d", "max_wal_size=50GB",
	"max_replication_slots=30", "max_wal_senders=30", "wal_retrieve_retry_interval=10ms",
}

// track is what every round runs on.
type track struct {
	scratch        *privatepg.Scratch
	binary         testenv.Binary
	source, target *privatepg.Server
	version        string
}

func openTrack(ctx context.Context) (_ *track, err error) {
	t := &track{}
	if t.scratch, err = privatepg.NewScratch("tailrace-bench-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			t.close()
		}
	}()
	if t.binary, err = testenv.Build(ctx, t.scratch.Dir); err != nil {
		return nil, err
	}
	if t.source, err = t.startPostgres(ctx, "source"); err != nil {
		return nil, err
	}
	if t.target, err = t.startPostgres(ctx, "target"); err != nil {
		return nil, err
	}
	t.version, err = maintenance(t.source).value(ctx, "SHOW server_version")
	return t, err
}

func (t *track) startPostgres(ctx context.Context, name string) (*privatepg.Server, error) {
	return privatepg.Start(ctx, privatepg.Config{
		Dir: filepath.Join(t.scratch.Dir, name), BinDir: testenv.BinDir(), Settings: settings,
	})
}

// settle writes out what earlier work left dirty, so that the next run does not pay for it.
func (t *track) settle(ctx context.Context) error {
	if err := maintenance(t.source).exec(ctx, "CHECKPOINT"); err != nil {
		return err
	}
	return maintenance(t.target).exec(ctx, "CHECKPOINT")
}

func (t *track) close() {
	for _, server := range []*privatepg.Server{t.target, t.source} {
		if server != nil {
			server.Crash()
		}
	}
	_ = t.scratch.Close() // its janitor tries again
}
