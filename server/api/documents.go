package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/server/control"
)

type (
	nothing struct{}
	named   struct {
		Name string `path:"name"`
	}
	applyInput struct{ Body report.ApplyRequest }
	putInput   struct {
		Name   string `path:"name"`
		DryRun bool   `query:"dry_run"`
		Body   json.RawMessage
	}
	deleteJobInput struct {
		Name  string `path:"name"`
		Force bool   `query:"force" doc:"Forget the job even if its source cannot be cleaned up"`
	}
)

func (a *api) registerDocuments() {
	route(a, "POST /apply", "apply", "Check documents, and save all of them or none", a.apply)

	route(a, "GET /connections", "list-connections", "List the connections, without their secrets", listing(a.control.Connections))
	route(a, "GET /connections/{name}", "get-connection", "Get a connection, without its secrets", byName(a.control.Connection))
	route(a, "PUT /connections/{name}", "put-connection", "Check and save a Connection document", a.put(spec.KindConnection))
	route(a, "DELETE /connections/{name}", "delete-connection", "Delete a connection that no job uses", a.deleteConnection)

	route(a, "GET /jobs", "list-jobs", "List the jobs' documents", listing(a.control.Jobs))
	route(a, "GET /jobs/{name}", "get-job", "Get a job's document", byName(a.control.Job))
	route(a, "PUT /jobs/{name}", "put-job", "Check and save a Job document", a.put(spec.KindJob))
	route(a, "DELETE /jobs/{name}", "delete-job", "Delete a job, and what it made on its source", a.deleteJob)
}

func listing[Out any](list func(context.Context, control.Actor) (Out, error)) func(context.Context, control.Actor, *nothing) (Out, error) {
	return func(ctx context.Context, actor control.Actor, _ *nothing) (Out, error) { return list(ctx, actor) }
}

func byName[Out any](use func(context.Context, control.Actor, string) (Out, error)) func(context.Context, control.Actor, *named) (Out, error) {
	return func(ctx context.Context, actor control.Actor, in *named) (Out, error) {
		return use(ctx, actor, in.Name)
	}
}

func (a *api) apply(ctx context.Context, actor control.Actor, in *applyInput) (report.Applied, error) {
	var documents []spec.Document
	var mistakes []string
	for i, raw := range in.Body.Documents {
		document, err := parseDocument(raw)
		if err != nil {
			mistakes = append(mistakes, fmt.Sprintf("document %d: %v", i+1, err))
		}
		documents = append(documents, document)
	}
	if len(mistakes) > 0 {
		return report.Applied{}, control.Problem(http.StatusUnprocessableEntity, strings.Join(mistakes, "\n"))
	}
	return a.control.Apply(ctx, actor, documents, control.ApplyOptions{DryRun: in.Body.DryRun, Prune: in.Body.Prune})
}

func (a *api) put(kind string) func(context.Context, control.Actor, *putInput) (report.Applied, error) {
	return func(ctx context.Context, actor control.Actor, in *putInput) (report.Applied, error) {
		document, err := parseDocument(in.Body)
		if err == nil && (document.Kind() != kind || document.Name() != in.Name) {
			err = fmt.Errorf("the path is for %s %q, but the document is %s %q", kind, in.Name, document.Kind(), document.Name())
		}
		if err != nil {
			return report.Applied{}, control.Problem(http.StatusUnprocessableEntity, err.Error())
		}
		return a.control.Put(ctx, actor, document, in.DryRun)
	}
}

func parseDocument(raw json.RawMessage) (spec.Document, error) {
	documents, err := spec.Parse(raw)
	if err != nil {
		return spec.Document{}, err
	}
	if len(documents) != 1 {
		return spec.Document{}, fmt.Errorf("expected one Connection or Job, and found %d", len(documents))
	}
	return documents[0], nil
}

func (a *api) deleteConnection(ctx context.Context, actor control.Actor, in *named) (report.Removal, error) {
	return report.Removal{}, a.control.DeleteConnection(ctx, actor, in.Name)
}

func (a *api) deleteJob(ctx context.Context, actor control.Actor, in *deleteJobInput) (report.Removal, error) {
	return a.control.DeleteJob(ctx, actor, in.Name, in.Force)
}
