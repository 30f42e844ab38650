// Package preflight checks connections and jobs against the real servers, and changes nothing on them.
package preflight

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"tailrace/internal/dial"
	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/workers/change"
	"tailrace/workers/ends"
	"tailrace/workers/pgsql"
	"tailrace/workers/source/cdc"
	"tailrace/workers/target/postgres"
)

// timeLimit keeps a server that stops answering from holding up apply.
const timeLimit = 2 * time.Minute

// unsavedID stands in for the id of a job that does not exist yet.
const unsavedID = "00000000-0000-0000-0000-000000000000"

// Connection checks that a connection can be opened.
func Connection(ctx context.Context, dialer *dial.Dialer, connection spec.Connection) report.Check {
	const name = "connection"
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	config, err := dialer.Postgres(connection)
	if err != nil {
		return report.Check{Name: name, Outcome: report.Fail, Message: err.Error()}
	}
	conn, err := pgsql.Server{Role: "server", Config: config}.Connect(ctx, nil)
	if err != nil {
		return failedConnection(name, err)
	}
	defer pgsql.Close(conn)
	return pgsql.Passed(name, fmt.Sprintf("Connected to %s as %s.", config.Database, config.User))
}

// Input is a job to check.
type Input struct {
	// ID and Saved are set if the job exists.
	ID             string
	Saved          *spec.Job
	Job            spec.Job
	Source, Target spec.Connection
}

// Job says what a job would do, and returns it with the readings of its rules fixed.
func Job(ctx context.Context, dialer *dial.Dialer, input Input) (spec.Job, report.Plan) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	job := input.Job
	resolved, err := ends.Resolve(dialer, cmp.Or(input.ID, unsavedID), job, input.Source, input.Target)
	if err != nil {
		return job, report.Plan{Checks: []report.Check{{Name: "connection", Outcome: report.Fail, Message: err.Error()}}}
	}
	source, target := resolved.ForRun(0)
	defer target.Close()
	checkpoint, targetChecks := target.Peek(ctx)
	var saved *spec.Source
	if input.Saved != nil {
		saved = &input.Saved.Source
	}
	survey := cdc.Preflight(ctx, source, saved, checkpoint)
	job.Source = survey.Spec
	plan := report.Plan{
		Checks: append(survey.Checks, targetChecks...), SourceDDL: withoutStandIn(survey.DDL),
		SourceID: survey.Database.ID, TargetID: target.DatabaseID(), SourceKnown: survey.Known, TargetKnown: checkpoint.Source != nil,
	}
	for _, match := range survey.Rules {
		plan.Rules = append(plan.Rules, report.RuleMatch(match))
	}
	states := planTables(&plan, job, target, survey.Tables, checkpoint)
	if !(report.Plan{Checks: targetChecks}).Failed() {
		checks, ddl := target.Preflight(ctx, states)
		plan.Checks, plan.TargetDDL = append(plan.Checks, checks...), ddl
	}
	if plan.SourceID != "" && plan.SourceID == plan.TargetID {
		plan.Checks = append(plan.Checks, sameDatabase(len(states) > 0))
	}
	return job, plan
}

func withoutStandIn(statements []string) []string {
	standIn := strings.NewReplacer(unsavedID, "<job id>", pgsql.Tag{JobID: unsavedID}.Prefix(), "tailrace_<job id>")
	for i, statement := range statements {
		statements[i] = standIn.Replace(statement)
	}
	return statements
}

func planTables(
	plan *report.Plan, job spec.Job, target *postgres.Target, tables []cdc.SurveyedTable, checkpoint change.Checkpoint,
) (states []*change.TableState) {
	known := map[change.Name]*change.TableState{}
	for _, state := range checkpoint.Tables {
		known[state.Shape.Name] = state
	}
	skipsCopy := job.Source.Snapshot == spec.SnapshotNever && checkpoint.Source == nil
	for _, table := range tables {
		shape, state := table.Shape, &change.TableState{Table: table.Table, Phase: change.Copying}
		if was := known[shape.Name]; was != nil && was.Phase == change.Streaming && was.Continues(table.Table) {
			state.Phase = change.Streaming
		}
		name := target.TargetName(shape.Name)
		plan.Tables = append(plan.Tables, report.PlannedTable{
			Name: pgsql.Show(shape.Name), TargetSchema: name.Schema, TargetTable: name.Table, Key: shape.KeyNames(),
			Sent: shape.ColumnNames(), Withheld: table.Withheld, InsertOnly: shape.InsertOnly,
			Copy: state.Phase == change.Copying && !skipsCopy, RowsEstimated: table.EstimatedRows,
		})
		if change.AsFault(table.Blocked) == nil {
			states = append(states, state)
		}
	}
	return states
}

func sameDatabase(hasTables bool) report.Check {
	check := report.Check{
		Name: "same database", Outcome: report.Fail, Fix: "Map each schema to another one, as in target.schemas: {public: replica}.",
		Message: "Source and target are one database, so the job reads only the schemas that target.schemas maps elsewhere.",
	}
	if hasTables {
		check.Outcome = report.Warn
	}
	return check
}

// CleanupSQL removes by hand what a job made on its source.
func CleanupSQL(jobID string) string { return cdc.CleanupSQL(jobID) }
