package store

import (
	"context"
	"log/slog"
	"time"
)

const sweepInterval = time.Minute

func (s *Store) sweepRegularly(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sweepInterval):
		}
		if err := s.sweep(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "expired rows stay until the next sweep", "error", err)
		}
	}
}

// sweep deletes what has expired. Every read ignores such rows already.
func (s *Store) sweep(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `
		DELETE FROM requests WHERE expires_at < now();
		DELETE FROM invitations WHERE expires_at < now();
		DELETE FROM job_drafts WHERE expires_at < now();
		DELETE FROM sessions WHERE expires_at < now();
		DELETE FROM links WHERE expires_at < now()`)
	return wrap("sweep the store", err)
}
