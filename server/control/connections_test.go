package control

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

func (f fixture) connectionStatus(name string) report.ConnectionStatus {
	overview, err := f.ConnectionOverview(f.t.Context(), f.admin, name)
	require.NoError(f.t, err)
	return overview.Status
}

func TestCreatingAConnectionReplacesNone(t *testing.T) {
	f := newFixture(t)
	create := func(url string, dryRun bool) report.Findings {
		findings, err := f.CreateConnection(t.Context(), f.admin, spec.ConnectionForm{Name: "shop", URL: url}, dryRun)
		require.NoError(t, err)
		return findings
	}
	assert.Equal(t, "url", create("mysql://db", false).Checks[0].Name)
	assert.True(t, create(f.target.URL, true).OK)
	assert.True(t, create(f.source.URL, false).OK, "neither a mistake nor a test took the name")
	assert.Contains(t, create(f.target.URL, false).Checks[0].Message, "is taken")

	status := f.connectionStatus("shop")
	assert.Contains(t, status.Check.Message, "Connected to "+f.source.Name)
	assert.Equal(t, f.admin.Email, status.CreatedBy)
	assert.False(t, status.Stale)
	f.db.Exec(`UPDATE connection_checks SET checked_at = now() - interval '1 hour'`)
	assert.True(t, f.connectionStatus("shop").Stale)
}

func TestBothOfAJobsPasswordsCanBeRotated(t *testing.T) {
	f := newFixture(t).withJob()
	f.source.Admin().Exec(`ALTER ROLE ` + f.source.Role + ` PASSWORD 'new source'`)
	f.target.Admin().Exec(`ALTER ROLE ` + f.target.Role + ` PASSWORD 'new target'`)
	for _, name := range []string{"source", "target"} {
		tested, err := f.TestConnection(t.Context(), f.admin, name)
		require.NoError(t, err)
		assert.False(t, tested.OK)
		assert.Contains(t, f.connectionStatus(name).Check.Message, "password authentication failed")

		for password, accepted := range map[string]bool{"mistyped": false, "new " + name: true} {
			rotated, err := f.RotatePassword(t.Context(), f.admin, name, password)
			require.NoError(t, err)
			assert.Equal(t, accepted, rotated.OK, rotated.Checks)
		}
		assert.Equal(t, report.Pass, f.connectionStatus(name).Check.Outcome)
		assert.Equal(t, []string{"j"}, f.connectionStatus(name).UsedBy)
	}
	assert.Equal(t, "3", f.db.Value(`SELECT generation FROM jobs`), "each rotation restarts the job")
	assert.Equal(t, []string{"rotated the password of connection target", "rotated the password of connection source"},
		f.db.Rows(`SELECT action || ' ' || subject FROM audit_events ORDER BY id DESC LIMIT 2`))
	_, err := f.RotatePassword(t.Context(), f.admin, "source", "")
	require.ErrorContains(t, err, "is empty")
}

func TestAnEditThatWouldBreakAJobIsRefused(t *testing.T) {
	f := newFixture(t).withJob()
	findings, err := f.UpdateConnection(t.Context(), f.admin, spec.ConnectionForm{Name: "target", URL: f.db.URL}, false)
	require.NoError(t, err)
	assert.False(t, findings.OK)
	assert.Contains(t, findings.Checks[len(findings.Checks)-1].Message, "Job j: the target would be a different database")
}
