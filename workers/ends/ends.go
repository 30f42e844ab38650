// Package ends makes a job's source and target from its documents.
package ends

import (
	"maps"
	"slices"

	"tailrace/internal/dial"
	"tailrace/internal/spec"
	"tailrace/workers/pgsql"
	"tailrace/workers/source/cdc"
	"tailrace/workers/target/postgres"
)

// Ends is how to reach both ends of a job.
type Ends struct {
	Source cdc.Config
	Target postgres.Config
}

// Resolve connects to nothing yet.
func Resolve(dialer *dial.Dialer, jobID string, job spec.Job, source, target spec.Connection) (Ends, error) {
	tag := pgsql.Tag{JobID: jobID}
	ends := Ends{
		Source: cdc.Config{Spec: job.Source, Server: pgsql.Server{Role: "source", Tag: tag}},
		Target: postgres.Config{Spec: job.Target, JobName: job.Name, Server: pgsql.Server{Role: "target", Tag: tag}},
	}
	var err error
	if ends.Source.Server.Config, err = dialer.Postgres(source); err != nil {
		return ends, err
	}
	ends.Target.Server.Config, err = dialer.Postgres(target)
	return ends, err
}

// ForRun returns a target, and the configuration of a source that is to be opened after it. Both tag their sessions
// with the epoch, which is zero outside a run.
func (e Ends) ForRun(epoch int64) (cdc.Config, *postgres.Target) {
	e.Source.Server.Tag.Epoch, e.Target.Server.Tag.Epoch = epoch, epoch
	target := postgres.New(e.Target)
	destinations := slices.Collect(maps.Values(e.Target.Spec.Schemas))
	// Within one database, a job that read what it writes would feed on itself.
	e.Source.Written = func(databaseID, schema string) bool {
		return databaseID == target.DatabaseID() &&
			(e.Target.Spec.SchemaFor(schema) == schema || slices.Contains(destinations, schema))
	}
	return e.Source, target
}
