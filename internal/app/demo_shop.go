package app

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"tailrace/internal/privatepg"
	"tailrace/internal/secretfile"
)

const (
	demoDir      = "demo-postgres"
	saleInterval = 100 * time.Millisecond
)

//go:embed demo_shop.sql
var shopSQL string

// shop is the demo's pair of databases.
type shop struct{ sourceURL, targetURL string }

// openShop creates what is missing of the shop, and keeps it selling.
func (in *instance) openShop(binDir string) (s shop, err error) {
	postgres, err := in.startPostgres(demoDir, binDir, "wal_level=logical", "max_slot_wal_keep_size=1GB", "shared_buffers=64MB")
	if err != nil {
		return s, err
	}
	in.loopback.demoShop.Store(new(postgres.Address()))
	if s.sourceURL, err = ensureDatabase(in.ctx, postgres, "shop", "REPLICATION"); err != nil {
		return s, fmt.Errorf("create the shop's database: %w", err)
	}
	if s.targetURL, err = ensureDatabase(in.ctx, postgres, "warehouse", ""); err != nil {
		return s, fmt.Errorf("create the warehouse's database: %w", err)
	}
	if err := ensure(in.ctx, s.sourceURL, `to_regproc('sell') IS NOT NULL`, shopSQL); err != nil {
		return s, fmt.Errorf("stock the shop: %w", err)
	}
	in.start(func(ctx context.Context) error { return s.sell(ctx, in.log) })
	return s, nil
}

// ensureDatabase returns the URL of a database that belongs to a role of the same name, which is not a superuser.
func ensureDatabase(ctx context.Context, postgres *privatepg.Server, name, roleAttributes string) (string, error) {
	password, err := secretfile.LoadOrCreate(filepath.Join(postgres.Dir, name+".password"), rand.Text())
	if err != nil {
		return "", err
	}
	steps := []struct{ exists, create string }{
		{
			fmt.Sprintf(`to_regrole('%s') IS NOT NULL`, name),
			fmt.Sprintf(`CREATE ROLE %s LOGIN %s PASSWORD '%s'`, name, roleAttributes, password),
		}, {
			fmt.Sprintf(`'%s' IN (SELECT datname FROM pg_database)`, name),
			fmt.Sprintf(`CREATE DATABASE %[1]s OWNER %[1]s`, name),
		},
	}
	for _, step := range steps {
		if err := ensure(ctx, postgres.URL("postgres"), step.exists, step.create); err != nil {
			return "", err
		}
	}
	return postgres.URLAs(name, password, name), nil
}

// ensure runs create, as one transaction, unless the condition exists is true.
func ensure(ctx context.Context, url, exists, create string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var done bool
	if err := conn.QueryRow(ctx, "SELECT "+exists).Scan(&done); err != nil || done {
		return err
	}
	_, err = conn.Exec(ctx, create)
	return err
}

// sell outlasts failures, because people are invited to alter the shop while it runs.
func (s shop) sell(ctx context.Context, log *slog.Logger) error {
	pool, err := pgxpool.New(ctx, s.sourceURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	for ticks, failing := time.Tick(saleInterval), false; ; {
		_, err := pool.Exec(ctx, "CALL sell()")
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("the sample shop cannot sell; it keeps trying", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}
