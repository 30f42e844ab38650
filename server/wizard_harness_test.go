package server

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tailrace/internal/spec"
	"tailrace/server/control"
	"tailrace/store"
	"tailrace/test/testenv"
)

// wizardSite is someone in the wizard of an organization that has a real source and target. It serves benchmarks too.
type wizardSite struct {
	site
	source, target *testenv.Database
	actor          control.Actor
	path           string
}

func newWizardSite(tb testing.TB, sourceSQL string) wizardSite {
	w := wizardSite{site: newEmptySite(tb), source: testenv.SourceDB(tb), target: testenv.TargetDB(tb), path: "/jobs/new"}
	w.source.Exec(sourceSQL)
	var err error
	w.actor.Member, err = w.store.CreateOrganization(tb.Context(), store.Founder{Organization: "acme", Email: adminEmail})
	require.NoError(tb, err)
	require.NoError(tb, w.store.CreateSession(tb.Context(), w.actor.Member, "wizard-session", time.Hour))
	w.apply("{kind: Connection, name: shop, url: '" + w.source.URL + "'}\n---\n{kind: Connection, name: warehouse, url: '" + w.target.URL + "'}")
	return w
}

func (w wizardSite) apply(text string) {
	w.t.Helper()
	documents, err := spec.Parse([]byte(text))
	require.NoError(w.t, err)
	applied, err := w.control.Apply(w.t.Context(), w.actor, documents, control.ApplyOptions{})
	require.NoError(w.t, err)
	require.True(w.t, applied.OK, "%+v", applied)
}

func (w wizardSite) request(method, step string, fields ...string) *httptest.ResponseRecorder {
	w.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	signedIn := w.visitor(map[string]string{"Cookie": "tailrace_session=wizard-session"})
	return signedIn.send(method, w.path+"?step="+step, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// post sends names and values in turn, and returns the page that stays on the step, with its entities decoded.
func (w wizardSite) post(step string, fields ...string) string {
	w.t.Helper()
	response := w.request(http.MethodPost, step, fields...)
	require.Equal(w.t, http.StatusOK, response.Code, response.Body.String())
	return html.UnescapeString(response.Body.String())
}

// leave is post for a form that has to lead on to another page.
func (w wizardSite) leave(step string, fields ...string) {
	w.t.Helper()
	response := w.request(http.MethodPost, step, fields...)
	require.Equal(w.t, http.StatusSeeOther, response.Code, response.Body.String())
}

func (w wizardSite) toTables() wizardSite {
	w.leave("source", "go", "publication")
	w.leave("publication", "go", "tables")
	return w
}

func (w wizardSite) toReview() wizardSite {
	w.leave("tables", "go", "target")
	w.leave("target", "go", "review")
	return w
}

func (w wizardSite) draft() spec.Source {
	opened, err := w.control.OpenWizard(w.t.Context(), w.actor, "")
	require.NoError(w.t, err)
	return opened.Job.Source
}
