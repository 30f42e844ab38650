package preflight

import (
	"cmp"
	"context"

	"tailrace/internal/dial"
	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/workers/ends"
	"tailrace/workers/pgsql"
	"tailrace/workers/source/cdc"
)

// Inventory is one reading of a source, on which rules can be tried.
type Inventory = cdc.Inventory

// TakeInventory reads a source for the job with this id, which is empty if the job is not saved yet.
func TakeInventory(ctx context.Context, dialer *dial.Dialer, jobID string, source spec.Connection) *Inventory {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	resolved, err := ends.Resolve(dialer, cmp.Or(jobID, unsavedID), spec.Job{}, source, source)
	if err != nil {
		return cdc.UnreadInventory(report.Check{Name: "connection", Outcome: report.Fail, Message: err.Error()})
	}
	return cdc.TakeInventory(ctx, resolved.Source)
}

// CreateHeartbeat makes a heartbeat table on the source. It alone in this package changes a server.
func CreateHeartbeat(ctx context.Context, dialer *dial.Dialer, source spec.Connection, table string) report.Check {
	const name = "heartbeat"
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	resolved, err := ends.Resolve(dialer, unsavedID, spec.Job{Source: spec.Source{HeartbeatTable: table}}, source, source)
	if err == nil {
		err = cdc.CreateHeartbeat(ctx, resolved.Source)
	}
	if err != nil {
		return pgsql.FailedCheck(name, err)
	}
	return pgsql.Passed(name, table+" is ready.")
}
