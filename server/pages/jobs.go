package pages

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/server/control"
	"tailrace/store"
	"tailrace/web"
)

// maxTablesShown keeps a page that is fetched every two seconds small.
const maxTablesShown = 200

func (p pages) jobList(c echo.Context, actor control.Actor) error {
	overviews, err := p.control.Overviews(c.Request().Context(), actor)
	if err != nil {
		return err
	}
	jobs := make([]web.Job, len(overviews))
	for i, overview := range overviews {
		jobs[i] = jobView(overview)
	}
	slices.SortStableFunc(jobs, func(a, b web.Job) int { return troubleFirst(a.State, b.State) })
	frame, status := p.frame(c, actor, nil)
	if isLiveUpdate(c) {
		return render(c, status, web.Jobs(frame, jobs))
	}
	return render(c, status, web.JobsPage(frame, jobs))
}

func (p pages) job(c echo.Context, actor control.Actor) error {
	return p.showJob(c, actor, nil)
}

func (p pages) showJob(c echo.Context, actor control.Actor, failure error) error {
	overview, err := p.control.Overview(c.Request().Context(), actor, c.Param("name"))
	if err != nil {
		return err
	}
	detail := jobDetail(jobView(overview), strings.TrimSpace(c.QueryParam("table")))
	frame, status := p.frame(c, actor, failure)
	if isLiveUpdate(c) {
		return render(c, status, web.JobContent(frame, detail))
	}
	return render(c, status, web.JobPage(frame, detail))
}

func (p pages) pause(c echo.Context, actor control.Actor) error {
	_, err := p.control.Pause(c.Request().Context(), actor, c.Param("name"))
	return p.backToJob(c, actor, err)
}

func (p pages) resume(c echo.Context, actor control.Actor) error {
	_, err := p.control.Resume(c.Request().Context(), actor, c.Param("name"))
	return p.backToJob(c, actor, err)
}

func (p pages) resync(c echo.Context, actor control.Actor) error {
	return p.backToJob(c, actor, p.control.Resync(c.Request().Context(), actor, c.Param("name"), c.FormValue("table")))
}

func (p pages) backToJob(c echo.Context, actor control.Actor, failure error) error {
	if failure != nil {
		return p.showJob(c, actor, failure)
	}
	return c.Redirect(http.StatusSeeOther, web.JobPath(c.Param("name")))
}

func jobView(overview control.Overview) web.Job {
	return web.Job{
		Status: overview.Status,
		Source: overview.Job.Spec.Source.Connection, Target: overview.Job.Spec.Target.Connection,
		Paused: overview.Job.Desired == store.Paused, Deleting: overview.Job.Desired == store.Deleted,
	}
}

func jobDetail(job web.Job, filter string) web.JobDetail {
	matching := slices.DeleteFunc(slices.Clone(job.Tables), func(table report.TableStatus) bool {
		return !strings.Contains(strings.ToLower(table.Name), strings.ToLower(filter))
	})
	slices.SortFunc(matching, func(a, b report.TableStatus) int {
		return cmp.Or(troubleFirst(a.State, b.State), cmp.Compare(a.Name, b.Name))
	})
	shown := matching[:min(len(matching), maxTablesShown)]
	return web.JobDetail{Job: job, Shown: shown, Hidden: len(matching) - len(shown), Filter: filter}
}

var urgency = map[report.State]int{report.NeedsAttention: 2, report.Retrying: 1}

func troubleFirst(a, b report.State) int { return cmp.Compare(urgency[b], urgency[a]) }
