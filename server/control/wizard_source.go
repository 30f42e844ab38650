package control

import (
	"context"
	"net/http"
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/workers/preflight"
)

// SourceChecks returns the checks of the source's server.
func (w *Wizard) SourceChecks(ctx context.Context) ([]report.Check, error) {
	inventory, err := w.inventory(ctx)
	if err != nil {
		return nil, err
	}
	return inventory.Overview.Checks, nil
}

// SourceOverview returns the source's catalog without its tables.
func (w *Wizard) SourceOverview(ctx context.Context) (report.Catalog, error) {
	inventory, err := w.readInventory(ctx)
	if err != nil {
		return report.Catalog{}, err
	}
	return inventory.Overview, nil
}

// Preview returns the source's catalog under the draft's rules, and the job with their readings fixed.
func (w *Wizard) Preview(ctx context.Context) (catalog report.Catalog, job spec.Job, err error) {
	job = w.Job
	inventory, err := w.readInventory(ctx)
	if err == nil {
		job.Source, catalog, err = inventory.Preview(w.Job.Source, &w.saved.Spec.Source)
	}
	return catalog, job, err
}

func (w *Wizard) readInventory(ctx context.Context) (*preflight.Inventory, error) {
	inventory, err := w.inventory(ctx)
	if err == nil && !inventory.Read {
		err = failedCheckProblem(inventory.Overview.Checks...)
	}
	return inventory, err
}

// Catalog lists what a connection's database could give a job that reads the publication, or its own if none is named.
func (c *Control) Catalog(ctx context.Context, actor Actor, connection, publication string) (report.Catalog, error) {
	if err := actor.require(store.Editor); err != nil {
		return report.Catalog{}, err
	}
	source, err := c.connectionWithSecrets(ctx, actor, connection)
	if err != nil {
		return report.Catalog{}, err
	}
	everything := spec.Source{Publication: publication, Keyless: spec.Keyless{Default: spec.InsertOnly}}
	_, catalog, err := preflight.TakeInventory(ctx, c.dialer, "", source).Preview(everything, nil)
	return catalog, err
}

// CreateHeartbeat makes the draft's heartbeat table on the source now, rather than when the job starts.
func (w *Wizard) CreateHeartbeat(ctx context.Context) error {
	source, err := w.control.connectionWithSecrets(ctx, w.actor, w.Job.Source.Connection)
	if err != nil {
		return err
	}
	table := w.Job.Source.HeartbeatTable
	if _, _, err := spec.SplitName(table); err != nil {
		return invalid("%v", err)
	}
	if err := failedCheckProblem(preflight.CreateHeartbeat(ctx, w.control.dialer, source, table)); err != nil {
		return err
	}
	w.ForgetSource()
	w.control.audit(ctx, w.actor, "created heartbeat table", table+" in "+source.Name)
	return nil
}

// failedCheckProblem returns the first failure, if there is one.
func failedCheckProblem(checks ...report.Check) error {
	if i := slices.IndexFunc(checks, func(c report.Check) bool { return c.Outcome == report.Fail }); i >= 0 {
		return problem(http.StatusUnprocessableEntity, checks[i].Message, checks[i].Fix)
	}
	return nil
}
