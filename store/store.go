// Package store keeps Tailrace's own state in PostgreSQL. The server and the workers talk only through it.
//
// Every query on an organization's data takes that organization. Only credentials, which name theirs, and the
// workers' leases are looked up across them.
package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 10 * time.Second

// Store is safe for concurrent use.
type Store struct {
	pool       *pgxpool.Pool
	sealer     sealer
	topics     topics
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open connects and brings the schema up to date. secretKey is any key material of at least 16 bytes.
func Open(ctx context.Context, databaseURL string, secretKey []byte) (*Store, error) {
	sealer, err := newSealer(secretKey)
	if err != nil {
		return nil, err
	}
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		// pgx's message quotes the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("the store's database URL is not valid: write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.ConnConfig.RuntimeParams["application_name"] = "tailrace store"
	if err := migrateUp(ctx, config.ConnConfig); err != nil {
		return nil, fmt.Errorf("prepare the store: %w", err)
	}

	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	pool, err := pgxpool.NewWithConfig(lifetime, config)
	if err != nil {
		stop()
		return nil, fmt.Errorf("connect to the store: %w", err)
	}
	s := &Store{pool: pool, sealer: sealer, stop: stop}
	s.background.Go(func() { s.listen(lifetime) })
	s.background.Go(func() { s.sweepRegularly(lifetime) })
	return s, nil
}

// Close waits for the store's goroutines to end. Calling it twice is safe.
func (s *Store) Close() {
	s.stop()
	s.background.Wait()
	s.pool.Close()
}

// Ping reports whether the store's database answers.
func (s *Store) Ping(ctx context.Context) error {
	return wrap("reach the store", s.pool.Ping(ctx))
}
