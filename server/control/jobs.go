package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
)

// Jobs lists the organization's job documents.
func (c *Control) Jobs(ctx context.Context, actor Actor) ([]spec.Job, error) {
	if err := actor.require(store.Viewer); err != nil {
		return nil, err
	}
	saved, err := c.store.Jobs(ctx, actor.OrgID)
	return mapSlice(saved, func(job store.Job) spec.Job { return job.Spec }), err
}

// Job returns one job's document.
func (c *Control) Job(ctx context.Context, actor Actor, name string) (spec.Job, error) {
	job, err := c.job(ctx, actor, store.Viewer, name)
	return job.Spec, err
}

// Pause returns once the job's worker has seen the pause, or after a few seconds.
func (c *Control) Pause(ctx context.Context, actor Actor, name string) (report.Status, error) {
	return c.steer(ctx, actor, name, store.Paused, "paused job")
}

// Resume returns as Pause does. It makes a job that is not paused try again at once.
func (c *Control) Resume(ctx context.Context, actor Actor, name string) (report.Status, error) {
	return c.steer(ctx, actor, name, store.Running, "resumed job")
}

func (c *Control) steer(ctx context.Context, actor Actor, name string, desired store.Desired, action string) (report.Status, error) {
	job, err := c.liveJob(ctx, actor, store.Editor, name)
	if err != nil {
		return report.Status{}, err
	}
	was := job.Desired
	if job, err = c.store.SetDesired(ctx, job, desired); err != nil {
		return report.Status{}, ifNotFound(err, beingDeleted(name))
	}
	c.audit(ctx, actor, action, name)
	c.logEvent(ctx, actor, job, steeringEvent(was, desired))
	briefly, cancel := context.WithTimeout(ctx, c.patience.notice)
	defer cancel()
	err = c.store.AwaitObservation(briefly, job, func(o store.Observation) bool { return o.Observed >= job.Generation })
	if err != nil && briefly.Err() == nil && !errors.Is(err, store.ErrNotFound) {
		return report.Status{}, err
	}
	overview, err := c.Overview(ctx, actor, name)
	return overview.Status, err
}

// job checks the actor's role, then finds the job in the actor's organization.
func (c *Control) job(ctx context.Context, actor Actor, role store.Role, name string) (store.Job, error) {
	if err := actor.mayLookUpJob(role, name); err != nil {
		return store.Job{}, err
	}
	job, err := c.store.Job(ctx, actor.OrgID, name)
	return job, ifNotFound(err, notFound("job", name))
}

func (a Actor) mayLookUpJob(role store.Role, name string) error {
	err := a.require(role)
	if err == nil && !isPlain(name) {
		return notFound("job", name)
	}
	return err
}

// liveJob is job, but refuses one that is being deleted.
func (c *Control) liveJob(ctx context.Context, actor Actor, role store.Role, name string) (store.Job, error) {
	job, err := c.job(ctx, actor, role, name)
	if err == nil && job.Desired == store.Deleted {
		return job, beingDeleted(name)
	}
	return job, err
}

// runningJob is liveJob, but also refuses a paused one, which cannot do what is wanted.
func (c *Control) runningJob(ctx context.Context, actor Actor, role store.Role, name, wanted string) (store.Job, error) {
	job, err := c.liveJob(ctx, actor, role, name)
	if err == nil && job.Desired == store.Paused {
		return job, problem(http.StatusConflict, fmt.Sprintf("job %q is paused, so it cannot %s", name, wanted),
			"Resume it first: tailrace resume "+name)
	}
	return job, err
}

func beingDeleted(name string) *report.Problem {
	return problem(http.StatusConflict, fmt.Sprintf("job %q is being deleted", name), "Wait until it is gone. "+forceFix(name))
}
