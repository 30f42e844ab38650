package store

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"tailrace/internal/spec"
)

// Changes are saved together or not at all.
type Changes struct {
	// Connections are those that are new or really differ: each restarts the jobs that use it.
	Connections []ConnectionChange
	Jobs        []JobChange
	// DeleteJobs become Deleted.
	DeleteJobs []Job
	// Applied marks what is created as apply's.
	Applied bool
}

// ConnectionChange creates a connection, or replaces the one with that ID.
type ConnectionChange struct {
	ID   string
	Spec spec.Connection
}

// JobChange creates a job, or replaces the document and the claimed tables of the one with that ID.
type JobChange struct {
	ID                 string
	Spec               spec.Job
	SourceID, TargetID string
	Tables             []TableName
}

// Save returns ErrConflict if a name or a table is taken, and ErrNotFound if something that it replaces is gone.
func (s *Store) Save(ctx context.Context, by Member, changes Changes) error {
	return wrap("save documents", pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		return saver{tx: tx, sealer: s.sealer, by: by, applied: changes.Applied}.save(ctx, changes)
	}))
}

type saver struct {
	tx      pgx.Tx
	sealer  sealer
	by      Member
	applied bool
}

func (s saver) save(ctx context.Context, changes Changes) error {
	// One save at a time in an organization, so that two cannot deadlock on its rows.
	if _, err := s.tx.Exec(ctx, `SELECT FROM organizations WHERE id = $1 FOR NO KEY UPDATE`, s.by.OrgID); err != nil {
		return err
	}
	for _, connection := range changes.Connections {
		if err := s.connection(ctx, connection); err != nil {
			return err
		}
	}
	// Every job lets go before any claims, so that a table can move from one to another.
	ids := make([]string, len(changes.Jobs))
	for i, job := range changes.Jobs {
		var err error
		if ids[i], err = s.loggedJob(ctx, job); err != nil {
			return err
		}
	}
	for i, job := range changes.Jobs {
		if err := s.attach(ctx, ids[i], job); err != nil {
			return err
		}
	}
	for _, job := range changes.DeleteJobs {
		if _, err := setDesired(ctx, s.tx, Job{OrgID: s.by.OrgID, ID: job.ID}, Deleted); err != nil {
			return err
		}
	}
	return nil
}

func (s saver) connection(ctx context.Context, change ConnectionChange) error {
	document, err := json.Marshal(change.Spec)
	if err != nil {
		return err
	}
	if change.ID == "" {
		id := uuid.NewString()
		_, err := s.tx.Exec(ctx, `
			INSERT INTO connections (org_id, id, name, redacted, sealed, applied, created_by) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			s.by.OrgID, id, change.Spec.Name, change.Spec.Redacted(), s.sealer.seal(document, s.by.OrgID, id), s.applied, s.by.UserID)
		return err
	}
	return touched(s.tx.Exec(ctx, `
		WITH restarted AS (
			UPDATE jobs SET generation = generation + 1
			WHERE id IN (SELECT job_id FROM job_connections WHERE org_id = $1 AND connection = $3))
		UPDATE connections SET redacted = $4, sealed = $5 WHERE org_id = $1 AND id = $2`,
		s.by.OrgID, change.ID, change.Spec.Name, change.Spec.Redacted(), s.sealer.seal(document, s.by.OrgID, change.ID)))
}

// job saves the document, and detaches the job from its connections and tables.
func (s saver) job(ctx context.Context, change JobChange) (id string, err error) {
	if change.ID == "" {
		id = uuid.NewString()
		_, err = s.tx.Exec(ctx, `
			INSERT INTO jobs (org_id, id, name, spec, source_id, target_id, applied, created_by)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			s.by.OrgID, id, change.Spec.Name, change.Spec, change.SourceID, change.TargetID, s.applied, s.by.UserID)
		return id, err
	}
	return change.ID, touched(s.tx.Exec(ctx, `
		WITH saved AS (
		         UPDATE jobs SET spec = $3, generation = generation + (spec::text <> $3::json::text)::int,
		                         source_id = $4, target_id = $5
		         WHERE org_id = $1 AND id = $2 AND desired <> 'deleted' RETURNING id),
		     unclaimed AS (DELETE FROM table_claims WHERE job_id = (SELECT id FROM saved)),
		     detached AS (DELETE FROM job_connections WHERE job_id = (SELECT id FROM saved))
		SELECT FROM saved`, s.by.OrgID, change.ID, change.Spec, change.SourceID, change.TargetID))
}

func (s saver) attach(ctx context.Context, id string, change JobChange) error {
	schemas, names := splitTableNames(change.Tables)
	_, err := s.tx.Exec(ctx, `
		WITH attached AS (
			INSERT INTO job_connections (org_id, job_id, connection) SELECT DISTINCT $1::uuid, $2::uuid, unnest($3::text[]))
		INSERT INTO table_claims (job_id, target_id, schema_name, table_name)
		SELECT DISTINCT $2::uuid, $4::text, * FROM unnest($5::text[], $6::text[])`,
		s.by.OrgID, id, []string{change.Spec.Source.Connection, change.Spec.Target.Connection}, change.TargetID, schemas, names)
	return err
}
