package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/store"
)

func TestJobsAreSearchedAndFiltered(t *testing.T) {
	s := newSite(t)
	s.seedJob("a-fine", report.Status{State: report.Streaming, Tables: make([]report.TableStatus, 3)})
	s.seedJob("b-behind", report.Status{State: report.Streaming, LagSeconds: 90})
	s.seedJob("c-stopped", report.Status{State: report.NeedsAttention})
	s.db.Exec(`UPDATE statuses SET status = '"the list must not read this"'`)
	browser := s.as(s.admin)

	for query, want := range map[string]string{
		"": "[c-stopped b-behind a-fine]", "filter=trouble": "[c-stopped b-behind]", "filter=streaming&page=9": "[a-fine]",
		"search=BEHIND&page=x": "[b-behind]", "search=%00%25": "[]",
	} {
		var listed []string
		for _, row := range regexp.MustCompile(`<tr id="job-([^"]+)"`).FindAllStringSubmatch(browser.get("/?"+query).Body.String(), -1) {
			listed = append(listed, row[1])
		}
		assert.Equal(t, want, fmt.Sprint(listed), query)
	}
	assert.Contains(t, browser.get("/").Body.String(), ">Behind<")
	assert.Contains(t, browser.get("/?filter=odd").Body.String(), "there is no filter")

	var list report.JobList
	require.NoError(t, json.Unmarshal(browser.get("/api/v1/summaries?filter=streaming").Body.Bytes(), &list))
	require.Len(t, list.Jobs, 1)
	assert.Equal(t, 3, list.Jobs[0].TableCount)
}

func TestTablesArePagedWithTheStoppedAndTheCopyingFirst(t *testing.T) {
	s := newSite(t)
	tables := make([]report.TableStatus, 120)
	for i := range tables {
		tables[i] = report.TableStatus{Name: fmt.Sprintf("t%03d", i), State: report.Streaming}
	}
	tables[118] = report.TableStatus{Name: "t118", State: report.Copying, RowsCopied: 250, RowsEstimated: 1000, SecondsLeft: 90}
	tables[119].State, tables[119].Error = report.NeedsAttention, "broken"
	s.seedJob("j", report.Status{State: report.NeedsAttention, Tables: tables})
	browser := s.as(s.admin)

	first := browser.get("/jobs/j").Body.String()
	assert.Regexp(t, `(?s)t119.*t118.*25%, about 1 min 30 s left.*t000.*t047.*1–50 of 120`, first)
	assert.NotContains(t, first, "t048")
	assert.Regexp(t, `(?s)t098.*t117.*101–120 of 120`, browser.get("/jobs/j?page=3").Body.String())
	assert.Contains(t, browser.get("/jobs/j?span=1y").Body.String(), "there is no span")
}

func TestAVerificationWaitsForItsWorkerAndKeepsKeysFromAViewer(t *testing.T) {
	const markup = `<img src=x>`
	s := newSite(t)
	s.seedJob("j", report.Status{State: report.Streaming})
	editor := s.as(s.admin)
	editor.submit("/jobs/j/verify", nil)
	assert.Equal(t, http.StatusSeeOther, editor.submit("/jobs/j/verify", nil).Code)
	assert.Equal(t, "1", s.db.Value(`SELECT count(*) FROM requests`))
	assert.Contains(t, editor.get("/jobs/j").Body.String(), "Comparing source and target")

	answer, err := json.Marshal(store.Answer{Verification: &report.Verification{Note: markup, Tables: []report.TableVerification{
		{Name: markup, Note: markup, Differences: []report.Difference{{Key: "private-key" + markup, Kind: "missing"}}}, {Error: markup},
	}}})
	require.NoError(t, err)
	s.db.Exec(`UPDATE requests SET answer = $1`, string(answer))
	s.db.Exec(`UPDATE job_events SET actor = $1, message = $1, detail = $1`, markup)
	page := editor.get("/jobs/j").Body.String()
	assert.Regexp(t, `(?s)differ in 1 table.*private-key&lt;img`, page)
	assert.NotContains(t, page+editor.get("/jobs/j/events").Body.String(), markup)

	s.db.Exec(`UPDATE memberships SET role = 'viewer'`)
	page = editor.get("/jobs/j").Body.String()
	assert.Contains(t, page, "differ in 1 table")
	assert.NotRegexp(t, `private-key|action="/jobs/j/`, page+editor.get("/api/v1/jobs/j/verification").Body.String())
}

func TestAJobThatIsBeingDeletedCanOnlyBeForgotten(t *testing.T) {
	s := newSite(t)
	s.seedJob("j", report.Status{State: report.Retrying, Slot: &report.Slot{}, Tables: []report.TableStatus{{Name: "t"}}})
	s.db.Exec(`UPDATE jobs SET desired = 'deleted'`)
	page := s.as(s.admin).get("/jobs/j").Body.String()
	assert.Equal(t, []string{`action="/jobs/j/forget"`}, regexp.MustCompile(`action="/jobs/j/[^"]*"`).FindAllString(page, -1))
}
