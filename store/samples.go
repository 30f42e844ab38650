package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tailrace/internal/report"
)

// Reading is what a worker saw of a job over a few seconds: the rows written, and the highest lag and WAL.
type Reading struct {
	Seconds    float64
	Rows       int64
	LagSeconds float64
	WALBytes   int64
}

// SaveReading adds the reading to the current step of each span, by the store's clock.
func (w *Worker) SaveReading(ctx context.Context, job Job, reading Reading) error {
	var steps, lengths []int
	for _, span := range report.Spans {
		steps, lengths = append(steps, int(span.Step.Seconds())), append(lengths, span.Steps)
	}
	return w.fenced(ctx, "save a reading", job, `
		saved AS (
			INSERT INTO job_samples AS old (job_id, step, place, bucket, seconds, row_count, lag_seconds, wal_bytes)
			SELECT id, step, bucket % length, bucket, $5, $6, $7, $8
			FROM held, unnest($3::int[], $4::int[]) span (step, length),
			     LATERAL (SELECT floor(extract(epoch FROM now()) / step)::bigint AS bucket) b
			ON CONFLICT (job_id, step, place) DO UPDATE SET (bucket, seconds, row_count, lag_seconds, wal_bytes) = (
				SELECT excluded.bucket, excluded.seconds + old.seconds * kept, excluded.row_count + old.row_count * kept,
				       greatest(excluded.lag_seconds, old.lag_seconds * kept), greatest(excluded.wal_bytes, old.wal_bytes * kept)
				FROM (SELECT (old.bucket = excluded.bucket)::int AS kept) same_step))`,
		steps, lengths, reading.Seconds, reading.Rows, reading.LagSeconds, reading.WALBytes)
}

// Histories returns one span of the past of each of the jobs, in their order.
func (s *Store) Histories(ctx context.Context, orgID string, jobIDs []string, span report.Span) ([]report.History, error) {
	step := int64(span.Step.Seconds())
	var next int64
	if err := s.pool.QueryRow(ctx, `SELECT floor(extract(epoch FROM now()) / $1::int)::bigint + 1`, step).Scan(&next); err != nil {
		return nil, wrap("read the store's clock", err)
	}
	first := next - int64(span.Steps)
	start := func(bucket int64) time.Time { return time.Unix(bucket*step, 0).UTC() }
	histories := make([]report.History, len(jobIDs))
	for i := range histories {
		histories[i] = report.History{Span: span.Name, StepSeconds: int(step), From: start(first), To: start(next), Samples: []report.Sample{}}
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT number - 1, bucket, row_count / seconds, lag_seconds, wal_bytes
		FROM unnest($2::uuid[]) WITH ORDINALITY wanted (id, number) JOIN jobs USING (id) JOIN job_samples ON job_id = id
		WHERE org_id = $1 AND step = $3 AND bucket >= $4 AND bucket < $5 ORDER BY bucket`, orgID, jobIDs, step, first, next)
	var job, bucket int64
	var sample report.Sample
	_, err := pgx.ForEachRow(rows, []any{&job, &bucket, &sample.RowsPerSecond, &sample.LagSeconds, &sample.RetainedWALBytes}, func() error {
		sample.At = start(bucket)
		histories[job].Samples = append(histories[job].Samples, sample)
		return nil
	})
	return histories, wrap("read samples", err)
}
