package control

import (
	"context"
	"errors"
	"time"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/workers/preflight"
)

// checkLifetime is how long a check says something about the present.
const checkLifetime = 15 * time.Minute

// ConnectionOverview is a connection without its secrets, and its status.
type ConnectionOverview struct {
	Spec   spec.Connection
	Status report.ConnectionStatus
}

// ConnectionOverviews lists the organization's connections by name. It connects to none of them.
func (c *Control) ConnectionOverviews(ctx context.Context, actor Actor) ([]ConnectionOverview, error) {
	if err := actor.require(store.Viewer); err != nil {
		return nil, err
	}
	records, err := c.store.ConnectionRecords(ctx, actor.OrgID)
	return mapSlice(records, connectionOverview), err
}

// ConnectionStatuses is ConnectionOverviews without the documents.
func (c *Control) ConnectionStatuses(ctx context.Context, actor Actor) ([]report.ConnectionStatus, error) {
	overviews, err := c.ConnectionOverviews(ctx, actor)
	return mapSlice(overviews, func(o ConnectionOverview) report.ConnectionStatus { return o.Status }), err
}

// ConnectionOverview returns one of ConnectionOverviews.
func (c *Control) ConnectionOverview(ctx context.Context, actor Actor, name string) (ConnectionOverview, error) {
	if err := actor.require(store.Viewer); err != nil {
		return ConnectionOverview{}, err
	}
	if !isPlain(name) {
		return ConnectionOverview{}, notFound("connection", name)
	}
	record, err := c.store.ConnectionRecord(ctx, actor.OrgID, name)
	return connectionOverview(record), ifNotFound(err, notFound("connection", name))
}

func connectionOverview(record store.ConnectionRecord) ConnectionOverview {
	return ConnectionOverview{Spec: record.Spec, Status: report.ConnectionStatus{
		Name: record.Name, Check: record.Check, CheckedAt: record.CheckedAt,
		Stale:  record.CheckedAt == nil || time.Since(*record.CheckedAt) > checkLifetime,
		UsedBy: record.UsedBy, CreatedBy: record.CreatedBy, CreatedAt: record.CreatedAt, Applied: record.Applied,
	}}
}

// TestConnection signs in to a saved connection's database, and keeps the outcome as its health.
func (c *Control) TestConnection(ctx context.Context, actor Actor, name string) (report.Findings, error) {
	if _, err := c.connection(ctx, actor, store.Editor, name); err != nil {
		return report.Findings{}, err
	}
	began := time.Now()
	var check report.Check
	switch saved, err := c.store.Connection(ctx, actor.OrgID, name); {
	case errors.Is(err, store.ErrWrongKey):
		check = report.Check{Name: "secrets", Outcome: report.Fail, Message: store.ErrWrongKey.Error()}
	case err != nil:
		return report.Findings{}, ifNotFound(err, notFound("connection", name))
	default:
		check = preflight.Connection(ctx, c.dialer, saved.Spec)
	}
	findings := report.Findings{OK: check.Outcome != report.Fail, Checks: []report.Check{check}}
	return findings, c.store.SaveConnectionCheck(ctx, actor.OrgID, name, check, began)
}

// saveChecks keeps the last check of each connection that was just saved, which is the one that signed in.
func (d *draft) saveChecks(ctx context.Context) {
	for _, c := range d.connections {
		if err := d.store.SaveConnectionCheck(ctx, d.actor.OrgID, c.Name, c.Checks[len(c.Checks)-1], time.Now()); err != nil {
			d.log.WarnContext(ctx, "a connection was saved without its health", "connection", c.Name, "error", err)
		}
	}
}
