package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

// waitLimit bounds `tailrace wait`. It is only there to turn a hang into a failure.
var waitLimit = testenv.Size(testenv.Patience, 5*testenv.Patience)

var lastJob atomic.Int64

// job is one replication under test. Source and Target may be replaced, say by another role's view, before Apply.
type job struct {
	Name           string
	Server         *server
	Source, Target *testenv.Database
	t              *testing.T
}

// newJob prepares a job between two new databases, on the shared server and clusters.
func newJob(t *testing.T) *job {
	t.Helper()
	return newJobOn(t, sharedServer(t), testenv.SourceDB(t), testenv.TargetDB(t))
}

// newJobOn is newJob for a test that needs a server or a cluster of its own.
func newJobOn(t *testing.T, s *server, source, target *testenv.Database) *job {
	t.Helper()
	j := &job{Name: fmt.Sprintf("job-%04d", lastJob.Add(1)), Server: s, Source: source, Target: target, t: t}
	if s == sharedServerIfStarted() {
		t.Cleanup(func() {
			s.showLogOnFailure(t, j.Name)
			// The job may never have been saved. If it was, it must stop before its databases go.
			s.CLI(t, "delete", "job", j.Name, "--force")
		})
	}
	return j
}

func sharedServerIfStarted() *server {
	shared.serverMutex.Lock()
	defer shared.serverMutex.Unlock()
	return shared.server
}

// Documents is the YAML of the job and its two connections. The job mirrors public.* unless a fragment of YAML,
// such as `source: {keyless: skip}`, is merged over that.
func (j *job) Documents(fragments ...string) string {
	j.t.Helper()
	document := map[string]any{
		"kind": "Job", "name": j.Name,
		"source": map[string]any{"type": "cdc", "connection": j.Name + "-source", "include_tables": []string{"public.*"}},
		"target": map[string]any{"type": "sql", "connection": j.Name + "-target"},
	}
	for _, fragment := range fragments {
		var overrides map[string]any
		require.NoError(j.t, yaml.Unmarshal([]byte(dedent(fragment)), &overrides), fragment)
		merge(document, overrides)
	}
	text, err := yaml.Marshal(document)
	require.NoError(j.t, err)
	const connection = "kind: Connection\nname: %s-%s\nurl: %s\n---\n"
	return fmt.Sprintf(connection+connection+"%s", j.Name, "source", j.Source.URL, j.Name, "target", j.Target.URL, text)
}

// Apply saves the job, and returns what the command printed.
func (j *job) Apply(fragments ...string) string {
	j.t.Helper()
	applied := j.TryApply(fragments...)
	applied.OK(j.t)
	return applied.Output()
}

// TryApply is Apply for a job that may be refused.
func (j *job) TryApply(fragments ...string) result {
	j.t.Helper()
	return j.Server.Apply(j.t, j.Documents(fragments...))
}

// Run runs `tailrace COMMAND JOB ARGS...`, and requires success.
func (j *job) Run(command string, args ...string) string {
	j.t.Helper()
	return j.Try(command, args...).OK(j.t)
}

// Try is Run for a command that may fail. The command may be two words, as in "delete job".
func (j *job) Try(command string, args ...string) result {
	j.t.Helper()
	return j.Server.CLI(j.t, append(append(strings.Fields(command), j.Name), args...)...)
}

// Wait returns once all that the source holds now is in the target.
func (j *job) Wait() {
	j.t.Helper()
	j.Run("wait", "--timeout", waitLimit.String())
}

// Status is the job's status now.
func (j *job) Status() report.Status {
	j.t.Helper()
	var status report.Status
	require.NoError(j.t, json.Unmarshal([]byte(j.Run("status", "-o", "json")), &status))
	return status
}

// AwaitStatus polls until the status is the one described, and returns it.
func (j *job) AwaitStatus(description string, reached func(report.Status) bool) (status report.Status) {
	j.t.Helper()
	defer func() {
		if j.t.Failed() {
			j.t.Logf("last status: %+v", status)
		}
	}()
	testenv.Await(j.t, description, func() bool {
		status = j.Status()
		return reached(status)
	})
	return status
}

// AwaitState polls until the job is in the state.
func (j *job) AwaitState(state report.State) report.Status {
	j.t.Helper()
	return j.AwaitStatus("the state "+string(state), func(status report.Status) bool { return status.State == state })
}

// merge sets the overrides key by key. A null removes the key.
func merge(base, overrides map[string]any) {
	for key, override := range overrides {
		baseMap, baseIsMap := base[key].(map[string]any)
		overrideMap, overrideIsMap := override.(map[string]any)
		switch {
		case override == nil:
			delete(base, key)
		case baseIsMap && overrideIsMap:
			merge(baseMap, overrideMap)
		default:
			base[key] = override
		}
	}
}

// dedent lets a fragment be indented with tabs like the Go around it, which YAML forbids.
func dedent(fragment string) string { return strings.ReplaceAll(fragment, "\t", "  ") }
