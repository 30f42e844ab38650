package api

import (
	"context"

	"tailrace/internal/report"
	"tailrace/server/control"
)

type (
	summariesInput struct {
		Search string `query:"search" doc:"Part of the name of a job or of one of its connections"`
		Filter string `query:"filter" enum:"trouble,copying,streaming,paused"`
		Page   int    `query:"page" minimum:"1"`
	}
	historyInput struct {
		Name string `path:"name"`
		Span string `query:"span" enum:"10m,1h,1d,1w" doc:"10m if omitted"`
	}
)

func (a *api) registerHistory() {
	route(a, "GET /summaries", "list-summaries", "List jobs without their tables, trouble first", a.summaries)
	route(a, "GET /jobs/{name}/history", "get-history", "Get a job's rate, lag and retained WAL over time", a.history)
	route(a, "GET /jobs/{name}/events", "list-events", "List a job's events, newest first", byName(a.control.Events))

	const verification = " /jobs/{name}/verification"
	route(a, "POST"+verification, "start-verification", "Verify in the background", byName(a.control.StartVerification))
	route(a, "GET"+verification, "get-verification", "Get the background verification", byName(a.control.Verification))
	route(a, "DELETE"+verification, "dismiss-verification", "Stop or forget the background verification", byName(a.control.DismissVerification))
}

func (a *api) summaries(ctx context.Context, actor control.Actor, in *summariesInput) (report.JobList, error) {
	return a.control.JobList(ctx, actor, control.JobQuery{Search: in.Search, Filter: report.Filter(in.Filter), Page: in.Page})
}

func (a *api) history(ctx context.Context, actor control.Actor, in *historyInput) (report.History, error) {
	return a.control.History(ctx, actor, in.Name, in.Span)
}
