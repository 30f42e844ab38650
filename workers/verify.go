package workers

import (
	"context"
	"errors"

	"tailrace/internal/report"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
	"tailrace/workers/pipeline"
	"tailrace/workers/source/cdc"
	"tailrace/workers/verify"
)

// verify compares both ends at one source transaction, or as they are if the job is not running.
func (r *runner) verify(ctx context.Context) (verification *report.Verification, err error) {
	err = r.withRun(ctx, impatient, func(run *pipeline.Pipeline) error {
		alignment, err := run.Align(ctx)
		if err != nil {
			return err
		}
		defer alignment.Close()
		verification = compare(ctx, alignment)
		return nil
	})
	if _, stopped := errors.AsType[stoppedError](err); stopped {
		return r.verifyStopped(ctx)
	}
	return verification, err
}

func (r *runner) verifyStopped(ctx context.Context) (*report.Verification, error) {
	config, target := r.ends.ForRun(0)
	defer target.Close()
	checkpoint, checks := target.Peek(ctx)
	for _, check := range checks {
		if check.Outcome == report.Fail {
			return nil, &change.Fault{Cause: check.Message, Fix: check.Fix}
		}
	}
	if checkpoint.Source == nil {
		return nil, &change.Fault{Cause: "The job has not written to its target yet.", Fix: "Get it running first."}
	}
	source := cdc.New(config)
	defer source.Close()
	snapshot, catalog, err := source.Present(ctx, checkpoint)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	view, err := target.View(ctx)
	if err != nil {
		return nil, err
	}
	defer view.Close()
	alignment := pipeline.Alignment{Source: snapshot, Target: view}
	for _, table := range catalog.Tables {
		alignment.Tables = append(alignment.Tables, pipeline.TableProgress{Shape: table.Shape, EstimatedRows: table.EstimatedRows, Current: true})
	}
	verification := compare(ctx, alignment)
	verification.Note = "The job is not running, so the target lacks whatever the source has changed since it stopped."
	return verification, nil
}

func compare(ctx context.Context, alignment pipeline.Alignment) *report.Verification {
	verification := &report.Verification{Equal: true, Tables: []report.TableVerification{}}
	for _, table := range alignment.Tables {
		result, err := compareTable(ctx, alignment, table)
		if result.Name = pgsql.Show(table.Shape.Name); err != nil {
			result.Equal, result.Error = false, err.Error()
		}
		verification.Equal = verification.Equal && result.Equal
		verification.Tables = append(verification.Tables, result)
	}
	return verification
}

func compareTable(ctx context.Context, alignment pipeline.Alignment, table pipeline.TableProgress) (report.TableVerification, error) {
	if !table.Current && change.AsFault(table.Err) == nil {
		return report.TableVerification{}, errors.New("the table is being copied")
	}
	result, err := verify.Table(ctx, alignment.Source, alignment.Target, table.Shape, table.EstimatedRows)
	switch {
	case !table.Current:
		result.Note = "The table is not being kept current. " + table.Err.Error()
	case table.Shape.InsertOnly && !result.Equal:
		result.Note = "The table is insert-only: updates and deletes do not reach it."
	}
	return result, err
}
