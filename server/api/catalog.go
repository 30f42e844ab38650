package api

import (
	"context"

	"tailrace/internal/report"
	"tailrace/server/control"
)

type catalogInput struct {
	Name        string `path:"name"`
	Publication string `query:"publication" doc:"Judge the tables for a job that reads this publication"`
}

func (a *api) registerCatalog() {
	route(a, "GET /connections/{name}/catalog", "get-catalog", "List a source's publications, tables and columns, and what stands in their way",
		func(ctx context.Context, actor control.Actor, in *catalogInput) (report.Catalog, error) {
			return a.control.Catalog(ctx, actor, in.Name, in.Publication)
		})
}
