package store

import (
	"context"
	"errors"

	"tailrace/internal/spec"
)

// Desired is what people want of a job.
type Desired string

// A Deleted job stays until its worker has cleaned up after it.
const (
	Running Desired = "running"
	Paused  Desired = "paused"
	Deleted Desired = "deleted"
)

// Job is a saved Job document and what is wanted of it.
type Job struct {
	ID, OrgID, Name string
	Spec            spec.Job
	Desired         Desired
	// Generation rises when the document or one of its connections changes, and whenever Desired is set.
	Generation   int64
	SlotReleased bool
	// SourceID and TargetID identify the databases that the job was created for.
	SourceID, TargetID string
	// Applied is set if apply created it, so that a later apply may prune it.
	Applied bool
}

const jobColumns = `j.id, j.org_id, j.name, j.spec, j.desired, j.generation, j.slot_released,
	j.source_id, j.target_id, j.applied`

// Job returns one of the organization's jobs.
func (s *Store) Job(ctx context.Context, orgID, name string) (Job, error) {
	job, err := one[Job](ctx, s.pool, `SELECT `+jobColumns+` FROM jobs j WHERE org_id = $1 AND name = $2`, orgID, name)
	return job, wrap("read a job", err)
}

// Jobs lists the organization's jobs by name.
func (s *Store) Jobs(ctx context.Context, orgID string) ([]Job, error) {
	jobs, err := all[Job](ctx, s.pool, `SELECT `+jobColumns+` FROM jobs j WHERE org_id = $1 ORDER BY name`, orgID)
	return jobs, wrap("list jobs", err)
}

// SetDesired starts a new generation of the job and returns it. A deletion cannot be taken back: ErrNotFound.
func (s *Store) SetDesired(ctx context.Context, job Job, desired Desired) (Job, error) {
	job, err := setDesired(ctx, s.pool, job, desired)
	return job, wrap("change a job", err)
}

func setDesired(ctx context.Context, db querier, job Job, desired Desired) (Job, error) {
	return one[Job](ctx, db, `
		UPDATE jobs j SET desired = $3, generation = generation + 1
		WHERE org_id = $1 AND id = $2 AND (desired <> 'deleted' OR $3 = 'deleted')
		RETURNING `+jobColumns, job.OrgID, job.ID, desired)
}

// ForceForget deletes a job whose worker has not cleaned up after it.
func (s *Store) ForceForget(ctx context.Context, job Job) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM jobs WHERE org_id = $1 AND id = $2`, job.OrgID, job.ID)
	return wrap("forget a job", err)
}

// AwaitForgotten returns once the job is gone.
func (s *Store) AwaitForgotten(ctx context.Context, job Job) error {
	return s.await(ctx, job.ID, func() (bool, error) {
		err := touched(s.pool.Exec(ctx, `SELECT FROM jobs WHERE org_id = $1 AND id = $2`, job.OrgID, job.ID))
		if errors.Is(err, ErrNotFound) {
			return true, nil
		}
		return false, wrap("look for a job", err)
	})
}
