package cli

import (
	"context"
	"fmt"
	"strings"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

type getCommand struct {
	Kind   string `arg:"" enum:"connections,jobs,connection,job" help:"connections or jobs."`
	Name   string `arg:"" optional:"" help:"Only this one."`
	Output string `short:"o" enum:"text,yaml,json" default:"text" help:"Output format: text, yaml or json."`
	client
}

func (c getCommand) Run(ctx context.Context, out *printer) error {
	if strings.HasPrefix(c.Kind, "job") {
		return getDocuments(ctx, c, out, "jobs", func(jobs []spec.Job) error { return c.printJobs(ctx, out, jobs) })
	}
	return getDocuments(ctx, c, out, "connections", func(connections []spec.Connection) error {
		return c.printConnections(ctx, out, connections)
	})
}

func getDocuments[T any](ctx context.Context, c getCommand, out *printer, collection string, asText func([]T) error) error {
	documents := make([]T, 1)
	path, answer := "/"+collection, any(&documents)
	if c.Name != "" {
		path, answer = pathTo(collection, c.Name), &documents[0]
	}
	switch err := c.get(ctx, path, answer); {
	case err != nil:
		return err
	case c.Output == "json":
		return out.json(answer)
	case c.Output == "yaml":
		return printYAML(out, documents)
	case len(documents) == 0:
		out.line("No %s yet. Create one with tailrace apply -f FILE.", collection)
		return nil
	}
	return asText(documents)
}

func printYAML[T any](out *printer, documents []T) error {
	values := make([]any, len(documents))
	for i, document := range documents {
		values[i] = document
	}
	text, err := spec.Marshal(values...)
	out.text(string(text))
	return err
}

func (c getCommand) printJobs(ctx context.Context, out *printer, jobs []spec.Job) error {
	var statuses []report.Status
	if err := c.get(ctx, "/statuses", &statuses); err != nil {
		return err
	}
	byName := map[string]report.Status{}
	for _, status := range statuses {
		byName[status.Name] = status
	}
	rows := [][]string{{"NAME", "SOURCE", "TARGET", "STATE", "TABLES", "LAG"}}
	for _, job := range jobs {
		status := byName[job.Name]
		rows = append(rows, []string{
			job.Name, job.Source.Connection, job.Target.Connection,
			string(status.State), fmt.Sprint(len(status.Tables)), showLag(status.LagSeconds),
		})
	}
	out.table(rows)
	return nil
}
