package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/server/control"
)

const problemJSON = "application/problem+json"

// problem is a report.Problem as huma sends it.
type problem struct{ report.Problem }

func (p *problem) GetStatus() int { return p.Status }

func (*problem) ContentType(string) string { return problemJSON }

// huma offers no other hook for the shape of its own errors.
func init() { huma.NewError = newProblem }

// newProblem leaves out the offending values that huma would repeat, since one may be a password.
func newProblem(status int, message string, causes ...error) huma.StatusError {
	var details []string
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			details = append(details, detail.Location+": "+detail.Message)
		}
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ")
	}
	return &problem{*control.Problem(status, message)}
}

// Owns reports whether a path's errors are for programs rather than browsers.
func Owns(path string) bool {
	return strings.HasPrefix(path, "/api/") || path == "/metrics" || path == "/readyz"
}

// WriteProblem answers a request that failed outside an operation.
func WriteProblem(c echo.Context, p *report.Problem) error {
	if p.Status == http.StatusUnauthorized {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	}
	c.Response().Header().Set(echo.HeaderContentType, problemJSON)
	return c.JSON(p.Status, p)
}
