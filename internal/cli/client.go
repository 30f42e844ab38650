package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"tailrace/internal/report"
)

// answerTimeout bounds reads. Actions such as verify take as long as the databases need.
const answerTimeout = 30 * time.Second

// httpClient follows no redirect, which would turn a POST into a GET that seems to succeed.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// client holds the flags of every command that calls the server.
type client struct {
	URL   string `default:"http://127.0.0.1:8080" help:"The server's address."`
	Token string `help:"An API token. Prefer the variable: other users can see a flag."`
}

func (c client) get(ctx context.Context, path string, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	return c.call(ctx, http.MethodGet, path, nil, answer)
}

func (c client) post(ctx context.Context, path string, body, answer any) error {
	return c.call(ctx, http.MethodPost, path, body, answer)
}

// call sends body and fills answer. Either may be nil.
func (c client) call(ctx context.Context, method, path string, body, answer any) error {
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return unreachable(request.URL, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return unreachable(request.URL, err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return refusal(response, data)
	case response.StatusCode == http.StatusNoContent:
		return nil
	}
	if answer == nil {
		answer = new(json.RawMessage)
	}
	if err := json.Unmarshal(data, answer); err != nil {
		return notTailrace(response)
	}
	return nil
}

func (c client) newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	base, token := strings.TrimSpace(c.URL), strings.TrimSpace(c.Token)
	if parsed, err := url.Parse(base); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("TAILRACE_URL must be the server's http:// or https:// address, such as http://127.0.0.1:8080")
	}
	if token == "" {
		return nil, &report.Problem{Detail: "no API token", Fix: "Set TAILRACE_TOKEN. A server's first token is its TAILRACE_BOOTSTRAP_TOKEN; tailrace demo prints one."}
	}
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	base = strings.TrimSuffix(strings.TrimRight(base, "/"), "/api/v1")
	request, err := http.NewRequestWithContext(ctx, method, base+"/api/v1"+path, &content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	return request, nil
}

// pathTo escapes the name, so that it cannot lead to another endpoint.
func pathTo(collection, name string) string {
	return "/" + collection + "/" + strings.ReplaceAll(url.PathEscape(name), "..", "%2E%2E")
}
