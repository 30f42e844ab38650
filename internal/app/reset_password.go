package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tailrace/internal/privatepg"
	"tailrace/server/control"
	"tailrace/store"
)

// ResetPassword lets whoever can reach the store let a person back in, whether or not a server is running.
type ResetPassword struct {
	Email string `arg:"" help:"The account's email address."`
	Home
	DatabaseURL string `placeholder:"URL" help:"The server's store (default: the private one in the data directory)."`
	PostgresBin string `placeholder:"DIR" help:"As for serve."`
	Public
}

// Run prints the link alone on standard output, so that a script can capture it.
func (r *ResetPassword) Run(ctx context.Context) error {
	origin, err := r.origin()
	if err != nil {
		return err
	}
	databaseURL, release, err := r.findStore(ctx)
	if err != nil {
		return err
	}
	defer release()
	opened, err := store.Open(ctx, databaseURL, []byte(rand.Text())) // links are hashed, so no key is needed
	if err != nil {
		return err
	}
	defer opened.Close()
	link, err := control.New(control.Config{Store: opened, Access: control.Access{PublicURL: origin}}).ResetLink(ctx, r.Email)
	if err != nil {
		return err
	}
	if origin == "" {
		fmt.Fprintln(os.Stderr, "Put the server's address before this path, or give --public-url.")
	}
	fmt.Fprintln(os.Stderr, "The link works once, within 24 hours.")
	_, err = fmt.Fprintln(os.Stdout, link)
	return err
}

// findStore starts the private PostgreSQL only if no server is running it.
func (r *ResetPassword) findStore(ctx context.Context) (databaseURL string, release func(), err error) {
	if r.DatabaseURL != "" {
		return r.DatabaseURL, func() {}, nil
	}
	dataDir, err := r.path()
	if err != nil {
		return "", nil, err
	}
	dir := filepath.Join(dataDir, storeDir)
	running, err := privatepg.LastURL(dir, "postgres")
	if err != nil {
		return "", nil, fmt.Errorf("find the store: %w; run this as the server's user, with its --data-dir or --database-url", err)
	}
	postgres, err := privatepg.Start(ctx, privatepg.Config{Dir: dir, BinDir: r.PostgresBin, Settings: quietSettings})
	if errors.Is(err, privatepg.ErrInUse) {
		return running, func() {}, nil
	}
	if err != nil {
		return "", nil, err
	}
	return postgres.URL("postgres"), postgres.Stop, nil
}
