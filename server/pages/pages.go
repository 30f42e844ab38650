// Package pages serves the dashboard: a thin adapter between control and web.
package pages

import (
	"fmt"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/server/control"
	"tailrace/web"
)

const maxFormBytes = 64 << 10

const formTimeout = 30 * time.Second

type pages struct{ control *control.Control }

// Register adds the pages and their static files.
func Register(e *echo.Echo, c *control.Control) {
	p := pages{control: c}
	e.GET("/static/*", staticFile)

	p.registerEntrances(e)
	p.registerSettings(e)

	get := func(path string, handle memberHandler) { e.GET(path, p.asMember(handle)) }
	post := func(path string, handle memberHandler) { e.POST(path, p.asMember(handle), acceptForm) }
	p.registerConnections(e)
	p.registerWizard(e)
	p.registerJobs(get, post)
	get("/tokens", p.tokens)
	post("/tokens", p.createToken)
	post("/tokens/:id/revoke", p.revokeToken)
}

// acceptForm refuses a form that another site sent, and reads any other. It must be read here: a field of a form
// that failed to parse would look empty, and an empty table name means every table.
func acceptForm(next echo.HandlerFunc) echo.HandlerFunc { return acceptFormUpTo(maxFormBytes, next) }

func acceptFormUpTo(limit int64, next echo.HandlerFunc) echo.HandlerFunc {
	protection := http.NewCrossOriginProtection()
	return func(c echo.Context) error {
		request := c.Request()
		if protection.Check(request) != nil {
			return control.Problem(http.StatusForbidden, "this form was sent from another site, so it was ignored")
		}
		request.Body = http.MaxBytesReader(c.Response(), request.Body, limit)
		if parseFormPromptly(c) != nil {
			return control.Problem(http.StatusBadRequest, fmt.Sprintf("the form is malformed, or larger than %d KiB", limit>>10))
		}
		return next(c)
	}
}

// parseFormPromptly keeps a sender that stalls from holding its connection. A test's recorder has no deadlines.
func parseFormPromptly(c echo.Context) error {
	connection := http.NewResponseController(c.Response())
	_ = connection.SetReadDeadline(time.Now().Add(formTimeout))
	if err := c.Request().ParseForm(); err != nil {
		return err
	}
	_ = connection.SetReadDeadline(time.Time{})
	return nil
}

func staticFile(c echo.Context) error {
	if c.QueryParam("v") != "" {
		c.Response().Header().Set(echo.HeaderCacheControl, "public, max-age=31536000, immutable")
	}
	return echo.StaticFileHandler("static/"+c.Param("*"), web.Static)(c)
}

func render(c echo.Context, status int, component templ.Component) error {
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMETextHTMLCharsetUTF8)
	c.Response().WriteHeader(status)
	return namingOrganization(c, component).Render(c.Request().Context(), c.Response())
}

// isLiveUpdate reports whether a page is fetching its own live content.
func isLiveUpdate(c echo.Context) bool {
	return c.Request().Header.Get("HX-Request") == "true"
}

// WriteProblem answers a request whose page cannot be shown.
func WriteProblem(c echo.Context, problem *report.Problem) error {
	if isLiveUpdate(c) && problem.Status < http.StatusInternalServerError {
		c.Response().Header().Set("HX-Refresh", "true") // the job or the session is gone, and the whole page should say so
	}
	return render(c, problem.Status, web.ProblemPage(problem))
}

// frame describes the signed-in page, which shows failure, if any, above its content.
func (p pages) frame(c echo.Context, actor control.Actor, failure error) (frame web.Frame, status int) {
	frame = web.Frame{
		Email: actor.Email, Organization: actor.OrgName, CanEdit: actor.CanEdit(),
		ServerURL: p.serverURL(c),
		Standing:  web.Standing{Organizations: actor.Organizations, CanAdminister: actor.CanAdminister(), InstanceAdmin: actor.InstanceAdmin},
	}
	if failure == nil {
		return frame, http.StatusOK
	}
	frame.Problem = p.control.Explain(c.Request().Context(), failure)
	return frame, frame.Problem.Status
}
