package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
)

// concurrentChecks bounds the connections that one apply opens to people's databases.
const concurrentChecks = 4

// draft is one apply on its way through the checks.
type draft struct {
	*Control
	actor            Actor
	savedConnections map[string]store.Connection
	savedJobs        map[string]store.Job

	connections []*draftConnection
	jobs        []*draftJob
	// pruned are the documents that an earlier apply created and this one lacks.
	pruned []*report.Result
}

// checkDraft's error is for checks that could not be made. What they find is in the draft's results.
func (c *Control) checkDraft(ctx context.Context, actor Actor, documents []spec.Document, prune bool) (*draft, error) {
	d := &draft{Control: c, actor: actor}
	if err := d.loadSaved(ctx); err != nil {
		return nil, err
	}
	for _, document := range documents {
		if document.Connection != nil {
			d.addConnection(*document.Connection)
		} else {
			d.addJob(*document.Job, true)
		}
	}
	if prune {
		d.planPruning()
	}
	if err := checkEach(ctx, d.connections, d.checkConnection); err != nil {
		return nil, err
	}
	d.addJobsOfChangedConnections()
	if err := checkEach(ctx, d.jobs, d.checkJob); err != nil {
		return nil, err
	}
	return d, d.checkClaims(ctx)
}

func (d *draft) loadSaved(ctx context.Context) error {
	connections, err := d.store.Connections(ctx, d.actor.OrgID)
	if err != nil {
		return err
	}
	jobs, err := d.store.Jobs(ctx, d.actor.OrgID)
	d.savedConnections, d.savedJobs = map[string]store.Connection{}, map[string]store.Job{}
	for _, connection := range connections {
		d.savedConnections[connection.Name] = connection
	}
	for _, job := range jobs {
		d.savedJobs[job.Name] = job
	}
	return err
}

// checkEach turns a panic into an error, since on another goroutine it would end the process and every job in it.
func checkEach[T any](ctx context.Context, items []T, check func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentChecks)
	for _, item := range items {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("a check panicked: %v\n%s", cause, debug.Stack())
				}
			}()
			return check(ctx, item)
		})
	}
	return group.Wait()
}

func refuse(result *report.Result, check, message, fix string) {
	result.Checks = append(result.Checks, report.Check{Name: check, Outcome: report.Fail, Message: message, Fix: fix})
}

// actionFor compares documents as they are saved, where an empty list and a missing one are the same.
func actionFor(saved, given any) (report.Action, error) {
	before, errBefore := json.Marshal(saved)
	after, errAfter := json.Marshal(given)
	if bytes.Equal(before, after) {
		return report.Unchanged, errors.Join(errBefore, errAfter)
	}
	return report.Updated, errors.Join(errBefore, errAfter)
}
