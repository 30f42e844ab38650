package cli

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

func sentConnection(t *testing.T, request string) spec.Connection {
	var body struct{ Documents []spec.Connection }
	require.NoError(t, json.Unmarshal([]byte(strings.TrimPrefix(request, "POST /api/v1/apply ")), &body))
	return body.Documents[0]
}

func TestValidateReadsFilesDirectoriesAndStandardInput(t *testing.T) {
	inDirectoryWith(t, map[string]string{"a,b/deep/c.YML": sampleConnection, "a,b/notes.txt": "x", "a,b/.git/x.yaml": "x"})
	got := tailrace(t, sampleJob, "validate", "-f", "a,b", "-f", "./a,b/deep/c.YML", "-f", "-")
	assert.Equal(t, outcome{stdout: "connection shop is valid\njob replica is valid\n"}, got)
}

func TestProblemsNameFileAndLine(t *testing.T) {
	inDirectoryWith(t, map[string]string{"a.yaml": sampleJob, "b.yaml": sampleJob, "c.yaml": sampleConnection + "password: ${env:NO_SUCH}\nusr: x"})
	assert.Equal(t, outcome{code: 1, stderr: `error: b.yaml, line 1: job replica is already defined at a.yaml, line 1
       c.yaml, line 4: password: the environment variable NO_SUCH is not set
       c.yaml, line 5: usr: unknown field; the nearest known field is "user"
`}, tailrace(t, "", "validate", "-f", "."))
}

func TestPruneRefusesAnEmptyInput(t *testing.T) {
	requests := serve(t, http.StatusOK, report.Applied{OK: true})
	assert.Equal(t, outcome{code: 1, stderr: "error: no documents in standard input\n"}, tailrace(t, "# empty", "apply", "--prune", "-f", "-"))
	assert.Empty(t, requests)
}

func TestVariablesStayTextAndFileReferencesAreLeft(t *testing.T) {
	requests := serve(t, http.StatusOK, report.Applied{OK: true})
	t.Setenv("SECRET", "a: #b\n${env:HOME}")
	got := tailrace(t, sampleConnection+"password: ${env:SECRET}|${file:x}|$${env:Y}", "apply", "-f", "-")
	require.Equal(t, outcome{}, got)
	assert.Equal(t, "a: #b\n${env:HOME}|${file:x}|${env:Y}", sentConnection(t, <-requests).Password)
}

func TestCertificateFilesAreSentAsText(t *testing.T) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}))
	inDirectoryWith(t, map[string]string{
		"conf/ca.pem": ca,
		"conf/c.yaml": "kind: Connection\nname: shop\nurl: postgres://cdc:p'w@[::1]/shop?sslmode=verify-ca&sslrootcert=ca.pem\n",
	})
	requests := serve(t, http.StatusOK, report.Applied{OK: true})
	require.Equal(t, outcome{}, tailrace(t, "", "apply", "-f", "conf"))

	sent, err := sentConnection(t, <-requests).Normalize()
	require.NoError(t, err)
	assert.Equal(t, spec.Connection{
		Kind: spec.KindConnection, Name: "shop", URL: "postgres://cdc@[::1]:5432/shop?sslmode=verify-ca", Password: "p'w", TLS: &spec.TLS{CA: ca},
	}, sent)
}

func TestAFailedCheckShowsCauseAndFix(t *testing.T) {
	serve(t, http.StatusOK, report.Applied{Results: []report.Result{
		{Kind: "Connection", Name: "shop", Action: report.Created},
		{Kind: "Job", Name: "replica", Action: report.Refused, Plan: &report.Plan{Checks: []report.Check{
			{Name: "slots", Outcome: report.Pass, Message: "9 are free"},
			{Name: "wal_level", Outcome: report.Fail, Message: "it is replica", Fix: "ALTER SYSTEM SET wal_level = logical;\n-- then restart"},
		}}},
	}})
	assert.Equal(t, outcome{1, `connection shop would be created
job replica refused
  fail  wal_level: it is replica
        fix: ALTER SYSTEM SET wal_level = logical;
             -- then restart
`, "error: a check failed, so nothing was saved\n"}, tailrace(t, sampleJob, "apply", "-f", "-"))
}

func TestADryRunShowsThePlan(t *testing.T) {
	requests := serve(t, http.StatusOK, report.Applied{OK: true, DryRun: true, Results: []report.Result{{
		Kind: "Job", Name: "replica", Action: report.Created, Plan: &report.Plan{
			Checks: []report.Check{{Name: "slots", Outcome: report.Pass, Message: "9 are free"}},
			Rules:  []report.RuleMatch{{List: "exclude_columns", Rule: "ssn", Reading: "column ssn", Matches: []string{"public.users.ssn"}}},
			Tables: []report.PlannedTable{{
				Name: "public.users", TargetSchema: "shop", TargetTable: "users", Copy: true, RowsEstimated: 1200,
				Key: []string{"id"}, Sent: []string{"id", "name"}, Withheld: []string{"ssn"},
			}},
			SourceDDL: []string{"CREATE PUBLICATION p"}, TargetDDL: []string{"CREATE SCHEMA shop;"},
		},
	}}})
	t.Setenv("TAILRACE_DRY_RUN", "true")
	assert.Equal(t, outcome{stdout: `job replica would be created
  pass  slots: 9 are free

  Rules
    exclude_columns: ssn
      read as:  column ssn
      matches:  public.users.ssn

  Tables
    public.users -> shop.users (copy about 1,200 rows)
      key:      id
      sent:     id, name
      withheld: ssn

  On the source
    CREATE PUBLICATION p;

  On the target
    CREATE SCHEMA shop;

Dry run: nothing was changed.
`}, tailrace(t, sampleJob, "apply", "-f", "-"))
	assert.Contains(t, <-requests, `"dry_run":true`)
}
