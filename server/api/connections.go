package api

import (
	"context"

	"tailrace/internal/report"
	"tailrace/server/control"
)

type rotateInput struct {
	Name string `path:"name"`
	Body report.ConnectionPassword
}

func (a *api) registerConnections() {
	route(a, "GET /connection-statuses", "list-connection-statuses", "List each connection's health, maker and jobs",
		listing(a.control.ConnectionStatuses))
	route(a, "POST /connections/{name}/test", "test-connection", "Sign in to a connection's database", byName(a.control.TestConnection))
	route(a, "POST /connections/{name}/password", "rotate-connection-password", "Check and save a connection's new password",
		func(ctx context.Context, actor control.Actor, in *rotateInput) (report.Findings, error) {
			return a.control.RotatePassword(ctx, actor, in.Name, in.Body.Password)
		})
}
