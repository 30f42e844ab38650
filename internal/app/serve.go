package app

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"tailrace/server"
	"tailrace/server/control"
)

// Serve runs the dashboard, the API and the workers.
type Serve struct {
	Home
	Hosting
	DatabaseURL string `placeholder:"URL" help:"A PostgreSQL database for Tailrace's own state (default: a private one in the data directory)."`
	NoWorkers   bool   `help:"Leave the jobs to separate worker processes."`
	Network
	Logging
}

// Run serves until ctx ends.
func (s *Serve) Run(ctx context.Context) error {
	admin := adminFromEnvironment()
	if err := admin.check(); err != nil {
		return err
	}
	access, err := s.access()
	if err != nil {
		return err
	}
	dataDir, err := s.make()
	if err != nil {
		return err
	}
	return run(ctx, dataDir, s.Logging, func(in *instance) error { return s.setUp(in, admin, access) })
}

func (s *Serve) setUp(in *instance, admin firstAdmin, access control.Access) error {
	in.loopback.always = s.AllowLoopback
	if err := in.openStore(s.DatabaseURL, s.PostgresBin); err != nil {
		return err
	}
	handler := in.newServer(access)
	if err := admin.create(in.ctx, handler.Control()); err != nil {
		return err
	}
	setupPath, err := handler.Control().SetupPath(in.ctx)
	if err != nil {
		return err
	}
	url, err := in.serveHTTP(s.Listen, handler)
	if err != nil {
		return err
	}
	if !s.NoWorkers {
		in.startWorkers()
	} else if s.DatabaseURL == "" {
		in.log.Warn("no job will run: workers in other processes need a store that is shared through --database-url")
	}

	greeting := listeningLine(url)
	if setupPath != "" {
		greeting += "\nCreate the first administrator with this one-time link:\n\n  " + cmp.Or(access.PublicURL, url) + setupPath + "\n\n"
	}
	_, err = fmt.Fprint(os.Stdout, greeting)
	return err
}

func (in *instance) newServer(access control.Access) *server.Server {
	in.log.Info("server starting", "data_dir", in.dataDir)
	return server.New(server.Config{Store: in.store, Dialer: in.dialer, DataDir: in.dataDir, Log: in.log, Access: access})
}

// listeningLine tells people and scripts that requests are now answered, and where.
func listeningLine(url string) string { return "Tailrace is listening on " + url + "\n" }
