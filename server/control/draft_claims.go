package control

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tailrace/internal/spec"
	"tailrace/store"
)

const maxTablesNamed = 10

type targetTable struct {
	targetID string
	store.TableName
}

// checkClaims refuses a job that would write a table of another job, whether saved or in this apply.
func (d *draft) checkClaims(ctx context.Context) error {
	writers, err := d.savedWriters(ctx)
	if err != nil {
		return err
	}
	for _, job := range d.jobs {
		if !job.given || job.change.TargetID == "" {
			continue
		}
		clashes := map[string][]string{}
		for _, table := range job.change.Tables {
			key := targetTable{job.change.TargetID, table}
			if writer, taken := writers[key]; taken && writer != job.Name {
				clashes[writer] = append(clashes[writer], spec.QualifiedName(table.Schema, table.Name))
			} else {
				writers[key] = job.Name
			}
		}
		for _, writer := range slices.Sorted(maps.Keys(clashes)) {
			job.refuseClash(writer, clashes[writer])
		}
	}
	return nil
}

// savedWriters maps each wanted table that stays claimed to its job's name, which is empty for another organization's.
func (d *draft) savedWriters(ctx context.Context) (map[targetTable]string, error) {
	writers := map[targetTable]string{}
	for _, job := range d.jobs {
		claims, err := d.store.Claims(ctx, d.actor.OrgID, job.change.TargetID, job.change.Tables)
		if err != nil {
			return nil, err
		}
		for _, claim := range claims {
			if claim.Job == job.Name || !d.givesUp(claim) {
				writers[targetTable{job.change.TargetID, claim.TableName}] = claim.Job
			}
		}
	}
	return writers, nil
}

// givesUp reports whether this apply takes the table away from the job that has it.
func (d *draft) givesUp(claim store.Claim) bool {
	holder := d.job(claim.Job)
	return holder != nil && holder.given && !holder.Failed() && !slices.Contains(holder.change.Tables, claim.TableName)
}

func (j *draftJob) refuseClash(writer string, tables []string) {
	who := "another job"
	if writer != "" {
		who = fmt.Sprintf("job %q", writer)
	}
	listed := strings.Join(tables[:min(len(tables), maxTablesNamed)], ", ")
	if len(tables) > maxTablesNamed {
		listed += fmt.Sprintf(" and %d more", len(tables)-maxTablesNamed)
	}
	refuse(&j.Result, "one writer per table",
		fmt.Sprintf("%s already writes %s in the target, and two jobs may not write one table", who, listed),
		"Send this job's tables to another schema with target.schemas, leave them out with exclude_tables, or delete the other job first.")
}
