package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"tailrace/migrations"
)

// migrateUp holds a lock of its own, since golang-migrate's does not span a repair and the retry after it.
func migrateUp(ctx context.Context, config *pgx.ConnConfig) error {
	lock, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer hangUp(lock)
	if _, err := lock.Exec(ctx, `SELECT pg_advisory_lock(hashtext('tailrace'), hashtext('migrate'))`); err != nil {
		return err
	}

	files, err := iofs.New(migrations.Files, ".")
	if err != nil {
		return err
	}
	db := stdlib.OpenDB(*config)
	driver, err := migratepgx.WithInstance(db, &migratepgx.Config{})
	if err != nil {
		return errors.Join(err, db.Close())
	}
	migrator, err := migrate.NewWithInstance("iofs", files, "pgx", driver)
	if err == nil {
		err = runMigrations(migrator, files)
	}
	return errors.Join(err, driver.Close())
}

func runMigrations(migrator *migrate.Migrate, files source.Driver) error {
	err := migrator.Up()
	if dirty, ok := errors.AsType[migrate.ErrDirty](err); ok {
		// A process died in a migration, which PostgreSQL then rolled back.
		previous := database.NilVersion
		if version, err := files.Prev(uint(dirty.Version)); err == nil {
			previous = int(version)
		} else if dirty.Version > 1 {
			return fmt.Errorf("a newer Tailrace did not finish changing the database: %w", err)
		}
		if err = migrator.Force(previous); err == nil {
			err = migrator.Up()
		}
	}
	switch {
	case errors.Is(err, migrate.ErrNoChange):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the database belongs to a newer Tailrace or to another program: %w", err)
	}
	return err
}
