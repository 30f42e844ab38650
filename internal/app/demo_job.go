package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/server/control"
)

const demoJobName = "shop-replica"

const demoConnections = `
{kind: Connection, name: shop, url: '%s'}
---
{kind: Connection, name: warehouse, url: '%s'}
`

const demoJob = `---
kind: Job
name: ` + demoJobName + `
source:
  type: cdc
  connection: shop
  include_tables: ['public.*']
  exclude_columns: [public.customers.password_hash]
target:
  type: sql
  connection: warehouse
`

// replicate saves the connections, whose port may have changed, and returns the job's YAML.
// A job from an earlier run stays as its visitor left it.
func (s shop) replicate(ctx context.Context, c *control.Control, token string) ([]byte, error) {
	actor, err := c.AuthenticateToken(ctx, token)
	if err != nil {
		return nil, err
	}
	jobs, err := c.Jobs(ctx, actor)
	if err != nil {
		return nil, err
	}
	documents := fmt.Sprintf(demoConnections, s.sourceURL, s.targetURL)
	if !slices.ContainsFunc(jobs, func(job spec.Job) bool { return job.Name == demoJobName }) {
		documents += demoJob
	}
	if err := apply(ctx, c, actor, documents); err != nil {
		return nil, fmt.Errorf("set the demo's job up: %w", err)
	}
	job, err := c.Job(ctx, actor, demoJobName)
	if err != nil {
		return nil, err
	}
	return spec.Marshal(job)
}

func apply(ctx context.Context, c *control.Control, actor control.Actor, text string) error {
	documents, err := spec.Parse([]byte(text))
	if err != nil {
		return err
	}
	applied, err := c.Apply(ctx, actor, documents, control.ApplyOptions{})
	if err != nil || applied.OK {
		return err
	}
	var failures []string
	for _, result := range applied.Results {
		for _, check := range result.AllChecks() {
			if check.Outcome == report.Fail {
				failures = append(failures, check.Message)
			}
		}
	}
	return fmt.Errorf("%s; a new --data-dir starts afresh", strings.Join(failures, "; "))
}
