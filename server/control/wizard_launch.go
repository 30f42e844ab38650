package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
)

// SuggestName names a job that has no name yet after its connections.
func (w *Wizard) SuggestName(ctx context.Context) error {
	if w.Job.Name != "" {
		return nil
	}
	jobs, err := w.control.Jobs(ctx, w.actor)
	stem := fmt.Sprintf("%.27s-to-%.27s", w.Job.Source.Connection, w.Job.Target.Connection)
	w.Job.Name = stem
	for n := 2; slices.ContainsFunc(jobs, func(job spec.Job) bool { return job.Name == w.Job.Name }); n++ {
		w.Job.Name = fmt.Sprintf("%s-%d", stem, n)
	}
	return err
}

// Rehearse makes every check that Launch would, and saves nothing.
func (w *Wizard) Rehearse(ctx context.Context) (report.Result, error) { return w.put(ctx, true) }

// RehearseTarget is Rehearse without the settings that are asked for after the target.
func (w *Wizard) RehearseTarget(ctx context.Context) (report.Result, error) {
	trial := *w
	trial.Job.Name, trial.Job.Source.MaxRetainedWAL = "", ""
	if err := trial.SuggestName(ctx); err != nil {
		return report.Result{}, err
	}
	return trial.Rehearse(ctx)
}

// Launch saves the job as apply would, and forgets the draft, unless the result has a failed check.
func (w *Wizard) Launch(ctx context.Context) (report.Result, error) {
	if outdated := w.Outdated(); outdated != nil {
		return report.Result{}, outdated
	}
	result, err := w.put(ctx, false)
	if err != nil || result.Failed() {
		return result, err
	}
	return result, w.Discard(ctx)
}

func (w *Wizard) put(ctx context.Context, dryRun bool) (result report.Result, err error) {
	job := w.Job
	if w.Editing() != "" {
		job.Name = w.Editing()
	} else if _, err := w.control.job(ctx, w.actor, store.Editor, job.Name); err == nil {
		refuse(&result, "name", fmt.Sprintf("There is a job named %q already. Choose another name.", job.Name), "")
		return result, nil
	} else if missing, ok := errors.AsType[*report.Problem](err); !ok || missing.Status != http.StatusNotFound {
		return result, err
	}
	applied, err := w.control.Put(ctx, w.actor, spec.Document{Job: &job}, dryRun)
	if err != nil {
		return result, err
	}
	return applied.Results[0], nil
}
