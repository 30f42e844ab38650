package control

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
)

// ApplyOptions change what Apply does.
type ApplyOptions struct {
	// DryRun checks everything and saves nothing.
	DryRun bool
	// Prune also deletes what an earlier Apply created and these documents lack.
	Prune bool
	// expect may refuse the apply on seeing what is saved already.
	expect func(*draft) error
}

// saveAttempts allows for other changes landing between the checks and the save.
const saveAttempts = 3

// Apply checks every document, then saves all of them, or none if a check fails. It never resumes a paused job.
// A failed check is part of the result, not an error.
func (c *Control) Apply(ctx context.Context, actor Actor, documents []spec.Document, options ApplyOptions) (report.Applied, error) {
	return c.apply(ctx, actor, documents, options, true)
}

// Put is Apply for one document, which a later Apply will not prune.
func (c *Control) Put(ctx context.Context, actor Actor, document spec.Document, dryRun bool) (report.Applied, error) {
	return c.apply(ctx, actor, []spec.Document{document}, ApplyOptions{DryRun: dryRun}, false)
}

func (c *Control) apply(ctx context.Context, actor Actor, documents []spec.Document, options ApplyOptions, prunable bool) (report.Applied, error) {
	if err := actor.require(store.Editor); err != nil {
		return report.Applied{}, err
	}
	if err := checkDocumentSet(documents); err != nil {
		return report.Applied{}, err
	}
	for range saveAttempts {
		d, err := c.checkDraft(ctx, actor, documents, options.Prune)
		if err == nil && options.expect != nil {
			err = options.expect(d)
		}
		if err != nil {
			return report.Applied{}, err
		}
		if checked := d.outcome(options.DryRun); options.DryRun || !checked.OK {
			return checked, nil
		}
		err = c.store.Save(ctx, actor.Member, d.changes(prunable))
		if errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err == nil {
			err = d.finishPruning(ctx)
			d.saveChecks(ctx)
			c.auditApplied(ctx, actor, d.outcome(false))
		}
		return d.outcome(false), err
	}
	return report.Applied{}, problem(http.StatusConflict, "these documents keep being changed by someone else, so nothing was saved", "Apply them again.")
}

// checkDocumentSet refuses an empty set, with which a mistyped directory would prune everything.
func checkDocumentSet(documents []spec.Document) error {
	if len(documents) == 0 {
		return invalid("there are no documents to apply")
	}
	seen := map[[2]string]bool{}
	for _, document := range documents {
		key := [2]string{document.Kind(), document.Name()}
		if seen[key] {
			return invalid("%s %q is given twice", key[0], key[1])
		}
		seen[key] = true
	}
	return nil
}

func (d *draft) outcome(dryRun bool) report.Applied {
	results := slices.Concat(
		mapSlice(d.connections, func(c *draftConnection) report.Result { return c.Result }),
		mapSlice(d.jobs, func(j *draftJob) report.Result { return j.Result }),
		mapSlice(d.pruned, func(r *report.Result) report.Result { return *r }))
	applied := report.Applied{OK: true, DryRun: dryRun, Results: results}
	for i, result := range results {
		if result.Failed() {
			applied.OK, results[i].Action = false, report.Refused
		}
	}
	return applied
}

func (d *draft) changes(prunable bool) store.Changes {
	changes := store.Changes{Applied: prunable}
	for _, connection := range d.connections {
		if connection.Action != report.Unchanged {
			changes.Connections = append(changes.Connections, connection.change)
		}
	}
	for _, job := range d.jobs {
		if job.given {
			changes.Jobs = append(changes.Jobs, job.change)
		}
	}
	for _, gone := range d.pruned {
		if gone.Kind == spec.KindJob {
			changes.DeleteJobs = append(changes.DeleteJobs, d.savedJobs[gone.Name])
		}
	}
	return changes
}
