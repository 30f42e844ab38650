package cli

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	sampleConnection = "kind: Connection\nname: shop\nurl: postgres://cdc@db/shop\n"
	sampleJob        = "kind: Job\nname: replica\nsource:\n  type: cdc\n  connection: shop\ntarget:\n  type: sql\n  connection: warehouse\n"
)

type outcome struct {
	code           int
	stdout, stderr string
}

func tailrace(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// serve points the CLI at a server with one answer. The channel gives each request as "METHOD PATH BODY".
func serve(t *testing.T, status int, answer any) <-chan string {
	requests := make(chan string, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		requests <- strings.TrimSpace(r.Method + " " + r.RequestURI + " " + string(body))
		w.WriteHeader(status)
		if answer != nil {
			assert.NoError(t, json.NewEncoder(w).Encode(answer))
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("TAILRACE_URL", server.URL+"/")
	t.Setenv("TAILRACE_TOKEN", "token\n")
	return requests
}

// inDirectoryWith moves the test into a new directory that holds the files.
func inDirectoryWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}
