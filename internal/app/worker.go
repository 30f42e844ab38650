package app

import (
	"context"
	"errors"
)

// Worker runs jobs, and serves nothing.
type Worker struct {
	Home
	DatabaseURL string `required:"" placeholder:"URL" help:"The PostgreSQL database in which the server keeps its state."`
	Network
	Logging
}

// Run works until ctx ends.
func (w *Worker) Run(ctx context.Context) error {
	if w.DatabaseURL == "" {
		return errors.New("--database-url is empty: give the URL that the server uses")
	}
	dataDir, err := w.make()
	if err != nil {
		return err
	}
	return run(ctx, dataDir, w.Logging, func(in *instance) error {
		if err := requireSharedKey(in.ctx, dataDir); err != nil {
			return err
		}
		in.loopback.always = w.AllowLoopback
		if err := in.openStore(w.DatabaseURL, ""); err != nil {
			return err
		}
		in.startWorkers()
		in.log.Info("worker started", "data_dir", dataDir)
		return nil
	})
}
