package control

import (
	"context"
	"errors"
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
)

// CreateConnection checks a new connection and, unless this is a dry run or a check fails, saves it.
// Unlike Put, it never replaces another.
func (c *Control) CreateConnection(ctx context.Context, actor Actor, form spec.ConnectionForm, dryRun bool) (report.Findings, error) {
	return c.saveForm(ctx, actor, form, ApplyOptions{DryRun: dryRun, expect: func(d *draft) error {
		if d.connections[0].change.ID != "" {
			return spec.FieldErrors{{Field: "name", Message: "is taken by another of the organization's connections"}}
		}
		return nil
	}})
}

// UpdateConnection is CreateConnection for one that exists. Its jobs are checked too, and restart with the change.
func (c *Control) UpdateConnection(ctx context.Context, actor Actor, form spec.ConnectionForm, dryRun bool) (report.Findings, error) {
	if _, err := c.connection(ctx, actor, store.Editor, form.Name); err != nil {
		return report.Findings{}, err
	}
	return c.saveForm(ctx, actor, form, ApplyOptions{DryRun: dryRun})
}

func (c *Control) saveForm(ctx context.Context, actor Actor, form spec.ConnectionForm, options ApplyOptions) (report.Findings, error) {
	if err := actor.require(store.Editor); err != nil {
		return report.Findings{}, err
	}
	var applied report.Applied
	connection, err := form.Connection()
	if err == nil {
		applied, err = c.apply(ctx, actor, []spec.Document{{Connection: &connection}}, options, false)
	}
	if mistakes, ok := errors.AsType[spec.FieldErrors](err); ok {
		return report.Findings{Checks: mapSlice(mistakes, func(mistake spec.FieldError) report.Check {
			return report.Check{Name: mistake.Field, Outcome: report.Fail, Message: mistake.Message}
		})}, nil
	}
	return findingsOf(applied), err
}

// findingsOf keeps the connection's checks, and those of its jobs that fail.
func findingsOf(applied report.Applied) report.Findings {
	findings := report.Findings{OK: applied.OK}
	for _, result := range applied.Results {
		if result.Kind == spec.KindConnection {
			findings.Checks = slices.Concat(findings.Checks, result.Checks)
			continue
		}
		for _, check := range result.AllChecks() {
			if check.Outcome == report.Fail {
				check.Message = "Job " + result.Name + ": " + check.Message
				findings.Checks = append(findings.Checks, check)
			}
		}
	}
	return findings
}

// RotatePassword replaces a connection's password, once the database has accepted the new one.
func (c *Control) RotatePassword(ctx context.Context, actor Actor, name, password string) (report.Findings, error) {
	form, err := c.ConnectionForm(ctx, actor, name)
	if err != nil {
		return report.Findings{}, err
	}
	if password == "" {
		return report.Findings{}, invalid("the new password is empty")
	}
	form.Password, actor.intent = password, "rotated the password of"
	return c.saveForm(ctx, actor, form, ApplyOptions{})
}

// ConnectionForm returns a saved connection for editing, without its secrets.
func (c *Control) ConnectionForm(ctx context.Context, actor Actor, name string) (spec.ConnectionForm, error) {
	connection, err := c.connection(ctx, actor, store.Editor, name)
	return connection.Spec.Form(), err
}

// NewConnectionForm returns an empty form to whoever may fill it in.
func (c *Control) NewConnectionForm(actor Actor) (spec.ConnectionForm, error) {
	return spec.ConnectionForm{}, actor.require(store.Editor)
}
