package cli

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

func TestCommandsCallTheirEndpoints(t *testing.T) {
	requests := serve(t, http.StatusNoContent, nil)
	for command, request := range map[string]string{
		"pause j":                      "POST /api/v1/jobs/j/pause",
		"resume a/b?":                  "POST /api/v1/jobs/a%2Fb%3F/resume",
		"release-slot j":               "POST /api/v1/jobs/j/release-slot",
		"resync j":                     "POST /api/v1/jobs/j/resync {}",
		"resync j shop.User":           `POST /api/v1/jobs/j/resync {"table":"shop.User"}`,
		"wait j --timeout 2m":          `POST /api/v1/jobs/j/wait {"timeout_seconds":120}`,
		"delete job j --force":         "DELETE /api/v1/jobs/j?force=true",
		"delete connection c":          "DELETE /api/v1/connections/c",
		"token create ci --role=admin": `POST /api/v1/tokens {"name":"ci","role":"admin"}`,
		"token list":                   "GET /api/v1/tokens",
		"token revoke 7":               "DELETE /api/v1/tokens/7",
	} {
		got := tailrace(t, "", strings.Fields(command)...)
		require.Zero(t, got.code, got.stderr)
		assert.Equal(t, request, <-requests)
	}
}

func TestGetPrintsYAMLThatCanBeApplied(t *testing.T) {
	documents, err := spec.Parse([]byte(sampleJob))
	require.NoError(t, err)
	serve(t, http.StatusOK, documents)
	assert.Equal(t, outcome{stdout: sampleJob}, tailrace(t, "", "get", "jobs", "-o", "yaml"))
	serve(t, http.StatusOK, documents[0])
	assert.Equal(t, outcome{stdout: sampleJob}, tailrace(t, "", "get", "job", "replica", "-o", "yaml"))
}

func TestVerifyTellsDifferentFromUncompared(t *testing.T) {
	differing := report.TableVerification{Name: "public.a", Differences: []report.Difference{{Key: "id=7", Kind: "missing"}}}
	unreadable := report.TableVerification{Name: "public.b", Error: "permission denied"}
	for _, c := range []struct {
		status, code int
		answer       any
		says         string
	}{
		{http.StatusOK, 0, report.Verification{Equal: true}, "agree"},
		{http.StatusOK, 1, report.Verification{Tables: []report.TableVerification{differing, unreadable}}, "id=7  missing from the target"},
		{http.StatusOK, 2, report.Verification{Tables: []report.TableVerification{unreadable}}, "permission denied"},
		{http.StatusConflict, 2, report.Problem{Detail: "still copying", Fix: "Wait."}, "error: still copying\n  fix: Wait.\n"},
		{http.StatusBadGateway, 2, "<html>", "502 Bad Gateway, but not as Tailrace's API does"},
	} {
		serve(t, c.status, c.answer)
		got := tailrace(t, "", "verify", "j")
		assert.Equal(t, c.code, got.code, c.says)
		assert.Contains(t, got.stdout+got.stderr, c.says)
	}
}

func TestTheServersTextCannotSteerTheTerminal(t *testing.T) {
	const awkward = "a\x1b[2J\r\u009b\u202e\nb"
	status := report.Status{Name: "j", Error: awkward, Tables: []report.TableStatus{{Name: awkward, Error: awkward}}}
	serve(t, http.StatusOK, status)
	text, asJSON := tailrace(t, "", "status", "j").stdout, tailrace(t, "", "status", "j", "-o", "json").stdout
	serve(t, http.StatusConflict, report.Problem{Detail: awkward, Fix: awkward})

	assert.False(t, strings.ContainsAny(text+asJSON+tailrace(t, "", "pause", "j").stderr, "\x1b\r\u009b\u202e"))
	assert.Contains(t, text, `a\u001b[2J\u000d\u009b\u202e\u000ab`)
	var decoded report.Status
	require.NoError(t, json.Unmarshal([]byte(asJSON), &decoded))
	assert.Equal(t, status, decoded)
}

func TestMisuseAndHelp(t *testing.T) {
	serve(t, http.StatusNoContent, nil)
	t.Setenv("TAILRACE_TOKEN", "")
	for command, want := range map[string]outcome{
		"":                    {0, "release-slot", ""},
		"help apply":          {0, "$TAILRACE_PRUNE", ""},
		"serve --help":        {0, "$TAILRACE_DATA_DIR", ""},
		"--version":           {0, "tailrace ", ""},
		"aply":                {2, "", `did you mean "apply"`},
		"wait j --timeout 0s": {2, "", "more than 0s"},
		"pause j":             {1, "", "Set TAILRACE_TOKEN"},
		"pause j --url=host":  {1, "", "http:// or https://"},
	} {
		got := tailrace(t, "", strings.Fields(command)...)
		assert.Equal(t, want.code, got.code, command)
		assert.Contains(t, got.stdout, want.stdout)
		assert.Contains(t, got.stderr, want.stderr)
	}
}
