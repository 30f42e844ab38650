package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"tailrace/internal/report"
	"tailrace/store"
)

func problem(status int, detail, fix string) *report.Problem {
	return &report.Problem{Status: status, Title: http.StatusText(status), Detail: detail, Fix: fix}
}

// Problem describes a request that an adapter refuses before it reaches a use case.
func Problem(status int, detail string) *report.Problem {
	return problem(status, detail, "")
}

func invalid(format string, args ...any) *report.Problem {
	return Problem(http.StatusUnprocessableEntity, fmt.Sprintf(format, args...))
}

func notFound(kind, name string) *report.Problem {
	return Problem(http.StatusNotFound, fmt.Sprintf("there is no %s named %q", kind, name))
}

// ifNotFound replaces the store's ErrNotFound with what it means to the caller.
func ifNotFound(err error, meaning *report.Problem) error {
	if errors.Is(err, store.ErrNotFound) {
		return meaning
	}
	return err
}

// Explain turns any error of a use case into what its caller may be told. Unforeseen ones go only to the log,
// since they can describe the store.
func (c *Control) Explain(ctx context.Context, err error) *report.Problem {
	if known, ok := errors.AsType[*report.Problem](err); ok {
		return known
	}
	if ctx.Err() != nil {
		return problem(http.StatusServiceUnavailable, "the request was cut short, or the server is shutting down", "Try again.")
	}
	c.log.ErrorContext(ctx, "a request failed", "error", err)
	if c.Ready(ctx) != nil {
		return problem(http.StatusServiceUnavailable, "Tailrace cannot reach its own database",
			"Try again shortly. The server's log has the cause.")
	}
	return problem(http.StatusInternalServerError, "Tailrace could not handle the request", "The server's log has the cause.")
}
