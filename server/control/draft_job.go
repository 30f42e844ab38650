package control

import (
	"context"
	"fmt"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/workers/preflight"
)

type draftJob struct {
	report.Result
	change store.JobChange
	// given is false for a saved job that is only checked again, because its connection changes.
	given bool
}

func (d *draft) addJob(job spec.Job, given bool) {
	d.jobs = append(d.jobs, &draftJob{
		Result: report.Result{Kind: spec.KindJob, Name: job.Name, Action: report.Unchanged},
		change: store.JobChange{ID: d.savedJobs[job.Name].ID, Spec: job},
		given:  given,
	})
}

func (d *draft) job(name string) *draftJob {
	for _, job := range d.jobs {
		if job.Name == name {
			return job
		}
	}
	return nil
}

// addJobsOfChangedConnections leaves out jobs on their way out, whose clean-up the change may be meant to mend.
func (d *draft) addJobsOfChangedConnections() {
	for _, connection := range d.connections {
		if connection.Action != report.Updated || connection.Failed() || d.changesOnlySecrets(connection) {
			continue
		}
		for _, name := range d.savedConnections[connection.Name].UsedBy {
			saved, exists := d.savedJobs[name]
			if exists && saved.Desired != store.Deleted && d.job(name) == nil && !d.prunesJob(name) {
				d.addJob(saved.Spec, false)
			}
		}
	}
}

func (d *draft) checkJob(ctx context.Context, job *draftJob) error {
	input, err := d.preflightInput(ctx, job)
	if err != nil || job.Failed() {
		return err
	}
	resolved, plan := preflight.Job(ctx, d.dialer, input)
	job.Plan = &plan
	job.change = store.JobChange{
		ID: input.ID, Spec: resolved, SourceID: plan.SourceID, TargetID: plan.TargetID,
		Tables: mapSlice(plan.Tables, func(t report.PlannedTable) store.TableName {
			return store.TableName{Schema: t.TargetSchema, Name: t.TargetTable}
		}),
	}
	saved, exists := d.savedJobs[job.Name]
	if !exists {
		job.Action = report.Created
		return nil
	}
	// An upgrade or a restore gives a database a new identity, which the checkpoint can vouch for.
	if !plan.SourceKnown {
		job.requireSameDatabase("source", saved.SourceID, plan.SourceID)
	}
	if !plan.TargetKnown {
		job.requireSameDatabase("target", saved.TargetID, plan.TargetID)
	}
	if job.given {
		job.Action, err = actionFor(saved.Spec, resolved)
	}
	return err
}

// preflightInput refuses a job that cannot get as far as preflight.
func (d *draft) preflightInput(ctx context.Context, job *draftJob) (input preflight.Input, err error) {
	input.Job = job.change.Spec
	if saved, exists := d.savedJobs[job.Name]; exists {
		input.ID, input.Saved = saved.ID, &saved.Spec
		if saved.Desired == store.Deleted {
			going := beingDeleted(job.Name)
			refuse(&job.Result, "name", going.Detail, going.Fix)
		}
	}
	if err := input.Job.Validate(); err != nil {
		refuse(&job.Result, "document", err.Error(), "")
		return input, nil
	}
	if input.Source, err = d.connectionFor(ctx, job, input.Job.Source.Connection); err != nil {
		return input, err
	}
	input.Target = input.Source
	if input.Job.Target.Connection != input.Job.Source.Connection {
		input.Target, err = d.connectionFor(ctx, job, input.Job.Target.Connection)
	}
	return input, err
}

// requireSameDatabase keeps a job with its slot and its checkpoint. found is empty if preflight did not get that far.
func (j *draftJob) requireSameDatabase(side, saved, found string) {
	if found != "" && found != saved {
		refuse(&j.Result, side+" identity",
			fmt.Sprintf("the %s would be a different database from the one that job %q was created for", side, j.Name),
			"Delete the job and create a new one: tailrace delete job "+j.Name+
				"\nIf the database was upgraded or restored at the same address, resync the job first instead.")
	}
}
