package server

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

const (
	threeTables = `CREATE TABLE a (id int PRIMARY KEY, note text); CREATE TABLE b (id int PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY)`
	appliedJob  = `{kind: Job, name: kept, source: {type: cdc, connection: shop, include_tables: [%s]}, target: {type: sql, connection: warehouse}}`
)

func init() {
	joinWalk(map[string]routeCase{
		"GET /jobs/new": {viewer: http.StatusForbidden}, "GET /jobs/:name/edit": {viewer: http.StatusForbidden},
		"GET /api/v1/connections/:name/catalog": {viewer: http.StatusForbidden},
	})
}

func TestTheAPIListsASourcesCatalog(t *testing.T) {
	t.Parallel()
	w := newWizardSite(t, threeTables+`; CREATE TABLE beat (at timestamptz); CREATE PUBLICATION some_tables FOR TABLE a`)
	var catalog report.Catalog
	response := w.as(w.actor.Member).get("/api/v1/connections/shop/catalog?publication=some_tables")
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &catalog), response.Body.String())
	assert.Equal(t, []report.Publication{{Name: "some_tables", Tables: 1}}, catalog.Publications)
	assert.Equal(t, []string{"public.beat"}, catalog.Heartbeats)
	require.Len(t, catalog.Tables, 4)
	assert.Equal(t, report.CatalogColumn{Name: "id", Type: "integer", Key: true, Verdict: report.Verdict{Chosen: true}}, catalog.Tables[0].Columns[0])
	assert.False(t, catalog.Tables[1].Chosen)
	assert.Equal(t, "Outside the publication", catalog.Tables[1].Flags[0].Label)
}

func TestBoxesAreExactExclusions(t *testing.T) {
	t.Parallel()
	w := newWizardSite(t, threeTables).toTables()
	for _, step := range []struct{ pick, to, excluded string }{
		{`["public","a"]`, "off", `"public"."a"`},
		{`["public"]`, "off", `"public".*`},
		{`["public","b"]`, "on", `"public"."a", "public"."c"`},
		{`["public"]`, "on", ``},
	} {
		w.post("tables", "pick", step.pick, "to", step.to)
		assert.Equal(t, spec.ParseRules(step.excluded), w.draft().ExcludeTables, "%s %s", step.pick, step.to)
	}
	w.post("tables", "search", "NOTE", "all", "off")
	assert.Equal(t, spec.ParseRules(`"public"."a"`), w.draft().ExcludeTables)
	assert.Empty(t, w.draft().IncludeTables)

	w.post("tables", "search", "", "all", "off")
	assert.Contains(t, w.post("tables", "go", "target"), "choose at least one table")
}

func TestThePickerFlagsTablesAndReadsTheSourceOnce(t *testing.T) {
	t.Parallel()
	w := newWizardSite(t, threeTables+`; CREATE TABLE log (line text); CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY);
		REVOKE SELECT ON b FROM CURRENT_USER`).toTables()
	page := w.post("tables", "go", "target")
	for _, text := range []string{"No key", "Unlogged", "Unreadable", `GRANT SELECT ON "public"."b"`, "1 chosen table cannot be replicated"} {
		assert.Contains(t, page, text)
	}
	assert.Contains(t, w.post("tables", "exclude_columns", "a.id"), "is part of the key")

	w.source.Exec(`CREATE TABLE late (id int PRIMARY KEY)`)
	assert.NotContains(t, w.post("tables", "exclude_columns", ""), "public.late")
	assert.Contains(t, w.post("tables", "reread", "source"), "public.late")
	assert.Contains(t, w.request(http.MethodGet, "tables").Body.String(), "public.late")

	w.Server = New(Config{Store: w.store, DataDir: t.TempDir()})
	assert.Contains(t, w.request(http.MethodGet, "tables").Body.String(), "Reading the source", "a page never waits for the catalog")
}

func TestAFailedCheckHoldsTheWizardUntilItIsMended(t *testing.T) {
	t.Parallel()
	w := newWizardSite(t, threeTables)
	role := w.source.Value(`SELECT quote_ident(current_user)`)
	w.source.Admin().Exec(`ALTER ROLE ` + role + ` NOREPLICATION`)
	assert.Contains(t, w.post("source", "go", "publication"), "may not open a replication connection")
	assert.Equal(t, "/jobs/new?step=source", w.request(http.MethodGet, "review").Header().Get("Location"))

	w.source.Admin().Exec(`ALTER ROLE ` + role + ` REPLICATION`)
	assert.Contains(t, w.post("source", "reread", "source"), "can open a replication connection")
	w.leave("source", "go", "publication")
}

func TestADraftKeepsSecretsSealedAndIsBounded(t *testing.T) {
	t.Parallel()
	w := newWizardSite(t, threeTables).toTables()
	w.toReview().leave("target", "use", "new", "url", w.target.URL, "name", "later", "ssh.passphrase", "hunter2", "tls.ca", "half a certificate", "go", "tables")
	page := w.request(http.MethodGet, "target").Body.String()
	assert.Contains(t, page, "half a certificate")
	assert.NotRegexp(t, "hunter|"+w.target.Password, page+w.db.Value(`SELECT encode(sealed, 'escape') FROM job_drafts`))

	shown := spec.Connection{URL: w.target.URL}.Redacted().URL
	w.post("target", "use", "new", "url", w.target.URL)
	assert.Equal(t, http.StatusUnprocessableEntity, w.request(http.MethodPost, "target&add=connection", "url", shown, "user", w.target.Role, "name", "moved").Code)
	w.leave("target&add=connection", "url", shown, "name", "later")

	assert.Contains(t, w.post("tables", "search", strings.Repeat("x", 1<<20)), "larger than 1 MiB")
	assert.Equal(t, "t", w.db.Value(`SELECT CASE WHEN length(sealed) < 1000 THEN 't' END FROM job_drafts`))
	w.leave("tables&discard=draft")
	assert.Empty(t, w.db.Rows(`SELECT job FROM job_drafts`))
}

func TestTheWizardsYAMLIsTheJobThatItSaves(t *testing.T) {
	t.Parallel()
	w := newWizardSite(t, threeTables).toTables()
	w.post("tables", "exclude_tables", "b", "exclude_columns", "not.*")
	w.toReview()
	assert.Contains(t, w.post("review", "job_name", "new", "launch", "job"), `"new" is taken`)
	assert.Contains(t, w.post("review", "job_name", "made", "max_retained_wal", "12", "launch", "job"), `"12" is not a size`)
	_, shown, _ := strings.Cut(w.post("review", "max_retained_wal", "12GB"), "<pre>kind: Job")
	shown, _, _ = strings.Cut(shown, "</pre>")
	w.leave("review", "launch", "job")

	saved, err := w.control.Job(t.Context(), w.actor, "made")
	require.NoError(t, err)
	document, err := spec.Marshal(saved)
	require.NoError(t, err)
	assert.Equal(t, string(document), "kind: Job"+shown)
	assert.Empty(t, w.db.Rows(`SELECT job FROM job_drafts`))

	w.toTables().post("tables", "include_tables", "b")
	assert.Contains(t, w.toReview().post("review", "job_name", "made", "launch", "job"), `a job named "made" already`)
}

func TestEditingWarnsOfApplyAndNeverUndoesALaterChange(t *testing.T) {
	t.Parallel()
	w := newWizardSite(t, threeTables)
	w.apply(strings.Replace(appliedJob, "%s", "c", 1))
	w.path = "/jobs/kept/edit"
	w.leave("source", "go", "tables")
	w.apply(strings.Replace(appliedJob, "%s", "a", 1))
	assert.NotContains(t, w.post("tables"), "has changed since you began", "nothing was edited yet")
	assert.Contains(t, w.post("tables", "pick", `["public","b"]`, "to", "on"), "This job came from")

	w.apply(strings.Replace(appliedJob, "%s", "a, c", 1))
	assert.Contains(t, w.post("review", "launch", "job"), "has changed since you began")
	w.leave("review&discard=draft")
	w.post("tables", "pick", `["public","b"]`, "to", "on")
	w.leave("review", "launch", "job")
	saved, err := w.control.Job(t.Context(), w.actor, "kept")
	require.NoError(t, err)
	assert.Equal(t, spec.ParseRules(`a, c, "public"."b"`), saved.Source.IncludeTables)
}

func TestTheWizardShowsNamesAsText(t *testing.T) {
	t.Parallel()
	w := newWizardSite(t, `CREATE SCHEMA "<i>s"; CREATE TABLE "<i>s"."<i>""שלום'" ("<i>c" int, "<i>d" int); CREATE PUBLICATION "<i>p"`).toTables()
	w.post("tables", "pick", `["<i>s","<i>\"שלום'","<i>d"]`, "to", "off")
	w.toReview()
	for _, step := range []string{"publication", "tables", "target", "review"} {
		page := w.request(http.MethodPost, step).Body.String()
		assert.NotContains(t, page, "<i>", step)
		assert.Contains(t, page, "&lt;i&gt;", step)
	}
	assert.Contains(t, w.post("tables"), `<bdi><i>"שלום'</bdi>`)
	assert.Contains(t, w.post("review"), "Withholds 1 column")
}
