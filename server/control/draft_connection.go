package control

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/workers/preflight"
)

type draftConnection struct {
	report.Result
	change store.ConnectionChange
}

func (d *draft) addConnection(given spec.Connection) {
	d.connections = append(d.connections, &draftConnection{
		Result: report.Result{Kind: spec.KindConnection, Name: given.Name, Action: report.Created},
		change: store.ConnectionChange{ID: d.savedConnections[given.Name].ID, Spec: given},
	})
}

func (d *draft) givenConnection(name string) *draftConnection {
	for _, connection := range d.connections {
		if connection.Name == name {
			return connection
		}
	}
	return nil
}

func (d *draft) checkConnection(ctx context.Context, c *draftConnection) error {
	var saved store.Connection
	var err error
	if c.change.ID != "" {
		saved, err = d.store.Connection(ctx, d.actor.OrgID, c.Name)
		if errors.Is(err, store.ErrWrongKey) {
			saved = store.Connection{} // giving the secrets again is the way back from a lost key
			c.Checks = append(c.Checks, report.Check{Name: "secrets", Outcome: report.Warn,
				Message: "the saved secrets were sealed with a different secret key, so only those given here count"})
		} else if err != nil {
			return err
		}
	}
	if c.change.Spec, err = d.completeConnection(c.change.Spec, saved.Spec); err != nil {
		refuse(&c.Result, "document", err.Error(), "")
		return nil
	}
	c.Checks = append(c.Checks, preflight.Connection(ctx, d.dialer, c.change.Spec))
	if c.change.ID != "" {
		c.Action, err = actionFor(saved.Spec, c.change.Spec)
	}
	return err
}

// changesOnlySecrets spares a rotation its jobs' checks, which fail while the other end's password is stale too.
func (d *draft) changesOnlySecrets(c *draftConnection) bool {
	return reflect.DeepEqual(d.savedConnections[c.Name].Spec, c.change.Spec.Redacted())
}

// completeConnection fills in files and omitted secrets, and returns the connection in its normal form.
func (d *draft) completeConnection(given, saved spec.Connection) (spec.Connection, error) {
	expanded, err := secretFiles{dataDir: d.dataDir, organization: d.actor.OrgName}.expand(given)
	if err != nil {
		return spec.Connection{}, err
	}
	return expanded.KeepSecrets(saved)
}

// connectionFor returns the connection as it will be after this apply, or refuses the job that needs it.
func (d *draft) connectionFor(ctx context.Context, job *draftJob, name string) (spec.Connection, error) {
	if given := d.givenConnection(name); given != nil {
		if given.Failed() {
			refuse(&job.Result, "connection", fmt.Sprintf("the job cannot be checked until connection %q passes its own check", name), "")
		}
		return given.change.Spec, nil
	}
	saved, err := d.store.Connection(ctx, d.actor.OrgID, name)
	switch {
	case errors.Is(err, store.ErrNotFound):
		refuse(&job.Result, "connection", notFound("connection", name).Detail, "Apply a Connection document with that name, before the job or together with it.")
	case errors.Is(err, store.ErrWrongKey):
		refuse(&job.Result, "connection", err.Error(), "")
	default:
		return saved.Spec, err
	}
	return spec.Connection{}, nil
}
