package pages

import (
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/server/control"
	"tailrace/store"
	"tailrace/web"
)

func (p pages) registerJobs(get, post func(string, memberHandler)) {
	get("/", p.jobList)
	get("/jobs/:name", p.job)
	get("/jobs/:name/events", p.jobEvents)
	post("/jobs/:name/pause", p.jobAction(p.pause))
	post("/jobs/:name/resume", p.jobAction(p.resume))
	post("/jobs/:name/resync", p.jobAction(p.resync))
	post("/jobs/:name/release-slot", p.jobAction(p.releaseSlot))
	post("/jobs/:name/verify", p.jobAction(p.verify))
	post("/jobs/:name/verify/dismiss", p.jobAction(p.dismissVerification))
	post("/jobs/:name/delete", p.deleteJob(false))
	post("/jobs/:name/forget", p.deleteJob(true))
}

func (p pages) jobList(c echo.Context, actor control.Actor) error {
	jobs, err := p.control.JobList(c.Request().Context(), actor,
		control.JobQuery{Search: c.QueryParam("search"), Filter: report.Filter(c.QueryParam("filter")), Page: pageNumber(c)})
	if err != nil {
		return err
	}
	list := web.JobList{JobList: jobs, Place: placeOf(c, "/", "search", "filter", "page")}
	frame, status := p.frame(c, actor, nil)
	if isLiveUpdate(c) {
		return render(c, status, web.Jobs(frame, list))
	}
	return render(c, status, web.JobsPage(frame, list))
}

func (p pages) job(c echo.Context, actor control.Actor) error {
	return p.showJob(c, actor, nil)
}

func (p pages) showJob(c echo.Context, actor control.Actor, failure error) error {
	view, err := p.control.JobView(c.Request().Context(), actor, c.Param("name"),
		control.ViewQuery{Span: c.QueryParam("span"), Table: c.QueryParam("table"), Page: pageNumber(c)})
	if err != nil {
		return err
	}
	job := view.Job
	detail := web.JobDetail{
		Status: view.Status, Place: placeOf(c, web.JobPath(job.Name), "span", "table", "page"),
		Source: job.Spec.Source.Connection, Target: job.Spec.Target.Connection,
		Paused: job.Desired == store.Paused, Deleting: job.Desired == store.Deleted,
		Shown: view.Tables, Page: view.Page, History: view.History, Growth: view.Growth, Events: view.Events,
		Verification: view.Verification,
	}
	frame, status := p.frame(c, actor, failure)
	if isLiveUpdate(c) {
		return render(c, status, web.JobContent(frame, detail))
	}
	return render(c, status, web.JobPage(frame, detail))
}

func (p pages) jobEvents(c echo.Context, actor control.Actor) error {
	name := c.Param("name")
	events, err := p.control.Events(c.Request().Context(), actor, name)
	if err != nil {
		return err
	}
	frame, status := p.frame(c, actor, nil)
	if isLiveUpdate(c) {
		return render(c, status, web.Events(name, events, store.EventsKept))
	}
	return render(c, status, web.EventsPage(frame, name, events, store.EventsKept))
}

// placeOf keeps the named choices of the request's address.
func placeOf(c echo.Context, path string, choices ...string) web.Place {
	place := web.Place{Path: path, Query: url.Values{}}
	for _, name := range choices {
		if value := c.QueryParam(name); value != "" {
			place.Query.Set(name, value)
		}
	}
	return place
}

// pageNumber is zero, which means the first page, for anything but a number.
func pageNumber(c echo.Context) int {
	number, _ := strconv.Atoi(c.QueryParam("page"))
	return number
}
