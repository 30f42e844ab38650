package api

import (
	"context"
	"time"

	"tailrace/internal/report"
	"tailrace/server/control"
)

type (
	resyncInput struct {
		Name string `path:"name"`
		Body *report.ResyncRequest
	}
	waitInput struct {
		Name string `path:"name"`
		Body *report.WaitRequest
	}
)

func (a *api) registerJobs() {
	route(a, "GET /statuses", "list-statuses", "List every job's status", listing(a.control.Statuses))
	route(a, "GET /jobs/{name}/status", "get-status", "Get a job's status", byName(a.status))
	route(a, "POST /jobs/{name}/pause", "pause", "Pause a job; its source keeps WAL meanwhile", byName(a.control.Pause))
	route(a, "POST /jobs/{name}/resume", "resume", "Resume a job, or have it try again now", byName(a.control.Resume))
	route(a, "POST /jobs/{name}/release-slot", "release-slot", "Pause a job and free its source's WAL", byName(a.releaseSlot))
	route(a, "POST /jobs/{name}/resync", "resync", "Copy one table again, or all of them", a.resync)
	route(a, "POST /jobs/{name}/wait", "wait", "Wait until the target has all that the source has now", a.wait)
	route(a, "POST /jobs/{name}/verify", "verify", "Compare the source and the target", byName(a.control.Verify))
}

func (a *api) status(ctx context.Context, actor control.Actor, name string) (report.Status, error) {
	overview, err := a.control.Overview(ctx, actor, name)
	return overview.Status, err
}

func (a *api) releaseSlot(ctx context.Context, actor control.Actor, name string) (report.Status, error) {
	if err := a.control.ReleaseSlot(ctx, actor, name); err != nil {
		return report.Status{}, err
	}
	return a.status(ctx, actor, name)
}

func (a *api) resync(ctx context.Context, actor control.Actor, in *resyncInput) (report.Status, error) {
	if err := a.control.Resync(ctx, actor, in.Name, orZero(in.Body).Table); err != nil {
		return report.Status{}, err
	}
	return a.status(ctx, actor, in.Name)
}

func (a *api) wait(ctx context.Context, actor control.Actor, in *waitInput) (report.Status, error) {
	timeout := time.Duration(orZero(in.Body).TimeoutSeconds * float64(time.Second))
	if err := a.control.Wait(ctx, actor, in.Name, timeout); err != nil {
		return report.Status{}, err
	}
	return a.status(ctx, actor, in.Name)
}

func orZero[Body any](optional *Body) (body Body) {
	if optional != nil {
		return *optional
	}
	return body
}
