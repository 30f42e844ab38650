package control

import (
	"context"
	"fmt"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
)

// Overview is a job together with its status as people should see it.
type Overview struct {
	Job    store.Job
	Status report.Status
}

// Overviews lists the organization's jobs by name.
func (c *Control) Overviews(ctx context.Context, actor Actor) ([]Overview, error) {
	if err := actor.require(store.Viewer); err != nil {
		return nil, err
	}
	observations, err := c.store.Observations(ctx, actor.OrgID)
	return mapSlice(observations, c.overview), err
}

// Statuses lists the statuses of the organization's jobs by name.
func (c *Control) Statuses(ctx context.Context, actor Actor) ([]report.Status, error) {
	overviews, err := c.Overviews(ctx, actor)
	return mapSlice(overviews, func(overview Overview) report.Status { return overview.Status }), err
}

// Overview returns one job's.
func (c *Control) Overview(ctx context.Context, actor Actor, name string) (Overview, error) {
	if err := actor.mayLookUpJob(store.Viewer, name); err != nil {
		return Overview{}, err
	}
	observation, err := c.store.Observation(ctx, actor.OrgID, name)
	return c.overview(observation), ifNotFound(err, notFound("job", name))
}

// overview lets the worker's word stand only if it is recent, and about the job as it is now.
func (c *Control) overview(o store.Observation) Overview {
	status := o.Status
	status.Name = o.Name
	status.Tables = append([]report.TableStatus{}, status.Tables...)
	switch {
	case o.Age > c.patience.silence:
		markSilent(&status, o)
	case o.Observed < o.Generation || !o.Held:
		markPending(&status, o)
	case status.State == report.Paused || status.State == report.Retrying:
		setState(&status, status.State) // its tables keep the state that they had when it stopped
	}
	if o.Desired == store.Deleted {
		status.Note = "This job is being deleted. It goes once its slot and publications are off the source."
	}
	return Overview{Job: o.Job, Status: status}
}

const startWorkerFix = "Check that `tailrace serve` or `tailrace worker` is running on this store, and read its log."

func markSilent(status *report.Status, o store.Observation) {
	status.Error = fmt.Sprintf("no worker has reported on this job for %s", o.Age.Round(time.Second))
	status.Fix, status.Note = startWorkerFix, ""
	status.RowsPerSecond, status.Stalled = 0, o.Held && o.Desired != store.Paused
	status.LagSeconds += o.Age.Seconds()
	for i := range status.Tables {
		status.Tables[i].LagSeconds += o.Age.Seconds()
	}
	switch {
	case o.Desired == store.Paused:
		status.Error += ", so nothing caps the WAL that the source keeps for it"
		setState(status, report.Paused)
	case o.Held:
		setState(status, report.Retrying)
	default:
		setState(status, report.NeedsAttention)
	}
}

func markPending(status *report.Status, o store.Observation) {
	status.Error, status.Fix, status.Note = "", "", "Waiting for a worker to pick this job up."
	status.RowsPerSecond, status.Stalled = 0, false
	if o.Held {
		status.Note = "Waiting for the job's worker to see the latest change."
	}
	if o.Desired == store.Paused {
		setState(status, report.Paused)
	} else {
		setState(status, report.Starting)
	}
}

// setState covers the tables too, except those whose trouble is their own.
func setState(status *report.Status, state report.State) {
	status.State = state
	for i, table := range status.Tables {
		if table.State != report.NeedsAttention {
			status.Tables[i].State, status.Tables[i].SecondsLeft = state, 0
		}
	}
}
