package store

import (
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// ErrNotFound means that the organization has no such thing.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that a write clashed with what is saved, or with another write.
	ErrConflict = errors.New("conflicts with another change")
	// ErrLeaseLost means that the worker does not hold the job.
	ErrLeaseLost = errors.New("this worker no longer holds the job's lease")
	// ErrWrongKey means that a secret was sealed with another key than this process has.
	ErrWrongKey = errors.New("its secrets were sealed with a different secret key: " +
		"start Tailrace with the original TAILRACE_SECRET_KEY or key file, or apply the connection again with its password")
)

// wrap names the action that failed, and turns the failures that callers tell apart into this package's errors.
func wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch pgErr.Code {
		case pgerrcode.UniqueViolation, pgerrcode.ForeignKeyViolation, pgerrcode.DeadlockDetected:
			err = fmt.Errorf("%w: %w", ErrConflict, err)
		}
	}
	return fmt.Errorf("%s: %w", action, err)
}

// touched turns a statement that changed no row into ErrNotFound.
func touched(tag pgconn.CommandTag, err error) error {
	if err == nil && tag.RowsAffected() == 0 {
		return ErrNotFound
	}
	return err
}
