package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"tailrace/internal/dial"
	"tailrace/internal/privatepg"
	"tailrace/store"
	"tailrace/workers"
)

const storeDir = "postgres"

// quietSettings keep statements and row values out of a private server's log.
var quietSettings = []string{"log_min_error_statement=panic", "log_error_verbosity=terse", "log_checkpoints=off"}

// instance is one running Tailrace: the parts that run side by side, and what they stand on.
type instance struct {
	dataDir  string
	log      *slog.Logger
	dialer   *dial.Dialer
	store    *store.Store
	loopback loopbackGate

	// ctx ends when Tailrace is asked to stop, or when any part fails.
	ctx     context.Context
	parts   *errgroup.Group
	stop    context.CancelFunc
	closers []func() error
}

// run sets an instance up and keeps it going until ctx ends, which is not an error, or until a part fails.
// The parts all finish before anything that they stand on is closed.
func run(ctx context.Context, dataDir string, logging Logging, setUp func(*instance) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	in := &instance{dataDir: dataDir, log: logging.logger(), stop: stop}
	in.parts, in.ctx = errgroup.WithContext(running)
	defer context.AfterFunc(ctx, func() { in.log.Info("shutting down") })()

	setUpErr := setUp(in)
	if ctx.Err() != nil {
		setUpErr = nil
	} else if setUpErr != nil {
		stop()
	}
	err := in.parts.Wait()
	for _, closer := range slices.Backward(in.closers) {
		err = errors.Join(closer(), err)
	}
	return errors.Join(setUpErr, err)
}

// start runs a part until the instance's context ends.
func (in *instance) start(part func(context.Context) error) {
	in.parts.Go(func() error {
		err := part(in.ctx)
		if in.ctx.Err() != nil && errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
}

// startPostgres runs a private server in the data directory. If it dies, so does Tailrace, for its supervisor to see.
func (in *instance) startPostgres(name, binDir string, settings ...string) (*privatepg.Server, error) {
	postgres, err := privatepg.Start(in.ctx, privatepg.Config{
		Dir: filepath.Join(in.dataDir, name), BinDir: binDir, Settings: slices.Concat(quietSettings, settings), Log: in.log,
	})
	if err != nil {
		return nil, err
	}
	in.closers = append(in.closers, func() error { return stopPostgres(postgres) })
	go func() {
		<-postgres.Done()
		in.stop()
	}()
	return postgres, nil
}

// stopPostgres reports a server that had died, since the part that noticed first can name only a symptom.
func stopPostgres(postgres *privatepg.Server) error {
	stoppedUnasked := false
	select {
	case <-postgres.Done():
		stoppedUnasked = true
	default:
	}
	postgres.Stop()
	if stoppedUnasked || postgres.Wait() != nil {
		return fmt.Errorf("the private PostgreSQL stopped: see %s, and start Tailrace again", postgres.LogPath())
	}
	return nil
}

// openStore runs a private PostgreSQL for the store if databaseURL is empty.
func (in *instance) openStore(databaseURL, binDir string) error {
	key, err := secretKey(in.dataDir)
	if err != nil {
		return err
	}
	private := databaseURL == ""
	if private {
		postgres, err := in.startPostgres(storeDir, binDir, "shared_buffers=32MB")
		if err != nil {
			return err
		}
		databaseURL = postgres.URL("postgres")
	}
	if in.store, err = store.Open(in.ctx, databaseURL, key); err != nil {
		return err
	}
	in.closers = append(in.closers, func() error {
		in.store.Close()
		return nil
	})
	return in.guardNetwork(private)
}

func (in *instance) startWorkers() {
	in.start(func(ctx context.Context) error {
		return workers.Run(ctx, workers.Config{Store: in.store, Dialer: in.dialer, DataDir: in.dataDir, Log: in.log})
	})
}
