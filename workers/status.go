package workers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
	"tailrace/workers/pipeline"
)

// describe builds the job's status. Without a run it goes by the last one, and ages its lag.
func (r *runner) describe(now condition, last report.Status) report.Status {
	status := report.Status{
		Name: r.job.Name, State: report.Starting, Slot: now.standing.Slot, LagBytes: now.standing.LagBytes,
		Note: cmp.Or(now.standing.Waiting, now.notice), UpdatedAt: time.Now(),
	}
	if now.careFailure != nil && now.failure == nil {
		status.Note = "The source could not be looked after. " + now.careFailure.Error()
	}
	if now.pipeline != nil {
		r.describeRun(&status, now.pipeline)
		return status
	}
	switch {
	case now.failure != nil:
		status.State, status.Error, status.Fix = describeError(now.failure, report.Retrying)
	case r.job.Desired == store.Paused:
		status.State = report.Paused
	}
	if now.slotReleased {
		status.Note = cmp.Or(now.notice, "The replication slot was released.") + " Every table is copied again once the job can run."
	}
	carryOver(&status, last)
	return status
}

func describeError(err error, passing report.State) (state report.State, cause, fix string) {
	if fault := change.AsFault(err); fault != nil {
		return report.NeedsAttention, fault.Cause, fault.Fix
	}
	return passing, err.Error(), ""
}

func carryOver(status *report.Status, last report.Status) {
	var aged float64
	if !last.UpdatedAt.IsZero() && (status.Slot == nil || status.LagBytes > 0 || status.State != report.Paused) {
		aged = status.UpdatedAt.Sub(last.UpdatedAt).Seconds()
	}
	status.LagSeconds, status.Tables = last.LagSeconds+aged, slices.Clone(last.Tables)
	for i := range status.Tables {
		table := &status.Tables[i]
		table.LagSeconds += aged
		if table.Error == "" {
			table.State = status.State
		}
	}
}

func (r *runner) describeRun(status *report.Status, run *pipeline.Pipeline) {
	status.State, status.LagSeconds = report.Streaming, run.Lag().Seconds()
	for _, progress := range run.Tables() {
		table := r.describeTable(progress, status.LagSeconds)
		status.Tables = append(status.Tables, table)
		switch {
		case status.State == report.NeedsAttention:
		case table.State == report.NeedsAttention:
			status.State, status.Error, status.Fix = table.State, table.Name+": "+table.Error, table.Fix
		case table.State == report.Copying:
			status.State = table.State
			if table.Error != "" && status.Note == "" {
				status.Note = fmt.Sprintf("%s has to wait: %s", table.Name, table.Error)
			}
		}
	}
}

func (r *runner) describeTable(progress pipeline.TableProgress, lag float64) report.TableStatus {
	name, counts := progress.Shape.Name, progress.Counts
	table := report.TableStatus{
		Name: pgsql.Show(name), Target: pgsql.Show(r.ends.Target.TargetName(name)), State: report.Streaming, LagSeconds: lag,
		InsertOnly: progress.Shape.InsertOnly, RowsEstimated: progress.EstimatedRows, RowsCopied: counts.Copied.Load(),
		Inserts: counts.Inserts.Load(), Updates: counts.Updates.Load(), Deletes: counts.Deletes.Load(),
	}
	if progress.Current {
		return table
	}
	table.State, table.LagSeconds = report.Copying, max(lag, time.Since(progress.StaleSince).Seconds())
	if progress.Err != nil {
		table.State, table.Error, table.Fix = describeError(progress.Err, report.Copying)
	}
	return table
}

// refusal turns an error into the answer to a request.
func refusal(err error) store.Answer {
	_, cause, fix := describeError(err, "")
	if confined, ok := errors.AsType[*change.TableError](err); ok {
		cause = pgsql.Show(confined.Table) + ": " + cause
	}
	return store.Answer{Error: cause, Fix: fix}
}
