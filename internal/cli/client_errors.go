package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"tailrace/internal/report"
)

func unreachable(server *url.URL, err error) error {
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; the server may still finish what was asked")
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return &report.Problem{
		Detail: fmt.Sprintf("no answer from Tailrace at %s://%s: %s", server.Scheme, server.Host, err),
		Fix:    "Check that tailrace serve is running, and that TAILRACE_URL is its address.",
	}
}

func refusal(response *http.Response, body []byte) error {
	var problem report.Problem
	if json.Unmarshal(body, &problem) != nil || problem.Detail == "" {
		return notTailrace(response)
	}
	if response.StatusCode == http.StatusUnauthorized && problem.Fix == "" {
		problem.Fix = "Set TAILRACE_TOKEN to a token of this server that has not expired or been revoked."
	}
	return &problem
}

// notTailrace leaves the body out: it is usually a proxy's page of HTML.
func notTailrace(response *http.Response) error {
	detail := fmt.Sprintf("%s answered %s, but not as Tailrace's API does", response.Request.URL.Host, response.Status)
	if location, err := response.Location(); err == nil {
		detail += "; it redirects to " + location.Redacted()
	}
	return &report.Problem{Detail: detail, Fix: "Check TAILRACE_URL, and any proxy in front of the server."}
}
