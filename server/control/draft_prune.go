package control

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
)

// planPruning lists jobs before connections, the order in which they can go.
func (d *draft) planPruning() {
	for _, name := range slices.Sorted(maps.Keys(d.savedJobs)) {
		if d.savedJobs[name].Applied && d.job(name) == nil {
			d.prune(spec.KindJob, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.savedConnections)) {
		if !d.savedConnections[name].Applied || d.givenConnection(name) != nil {
			continue
		}
		gone := d.prune(spec.KindConnection, name)
		if users := d.remainingUsers(name); len(users) > 0 {
			refuse(gone, "prune", inUse(name, users), "Keep the connection's document among the files, or delete the jobs that use it.")
		}
	}
}

func (d *draft) prune(kind, name string) *report.Result {
	gone := &report.Result{Kind: kind, Name: name, Action: report.Deleted}
	d.pruned = append(d.pruned, gone)
	return gone
}

func (d *draft) prunesJob(name string) bool {
	return slices.ContainsFunc(d.pruned, func(p *report.Result) bool { return p.Kind == spec.KindJob && p.Name == name })
}

// remainingUsers names the jobs that will use the connection after this apply.
func (d *draft) remainingUsers(connection string) []string {
	users := slices.DeleteFunc(slices.Clone(d.savedConnections[connection].UsedBy), func(name string) bool {
		return d.prunesJob(name) || d.job(name) != nil
	})
	for _, job := range d.jobs {
		if document := job.change.Spec; document.Source.Connection == connection || document.Target.Connection == connection {
			users = append(users, job.Name)
		}
	}
	return users
}

// finishPruning runs after the save, since a job's worker needs its connections to clean up.
// The rest of the apply stands by then, so whatever cannot go yet is a warning.
func (d *draft) finishPruning(ctx context.Context) error {
	deadline := time.Now().Add(d.patience.cleanUp)
	for _, gone := range d.pruned {
		var err error
		if gone.Kind == spec.KindJob {
			err = d.awaitCleanUp(ctx, d.savedJobs[gone.Name], deadline)
		} else if err = d.store.DeleteConnection(ctx, d.actor.OrgID, gone.Name); errors.Is(err, store.ErrConflict) {
			gone.Action = report.Unchanged
			err = &report.Problem{Detail: "it stays while a job still uses it", Fix: "Prune again once that job is gone."}
		}
		if stuck, ok := errors.AsType[*report.Problem](err); ok {
			gone.Checks = append(gone.Checks, report.Check{Name: "prune", Outcome: report.Warn, Message: stuck.Detail, Fix: stuck.Fix})
		} else if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}
