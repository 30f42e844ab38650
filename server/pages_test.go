package server

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

func TestFormsFromAnotherSiteAreRefused(t *testing.T) {
	s := newSite(t)
	browser := s.as(s.admin)
	browser.headers["Origin"] = "https://other.example"
	for _, route := range s.echo.Routes() {
		if route.Method == http.MethodPost && !strings.HasPrefix(route.Path, "/api/") {
			assert.Equal(t, http.StatusForbidden, browser.submit(route.Path, nil).Code, route.Path)
		}
	}
}

func TestPeoplesTextStaysText(t *testing.T) {
	const markup = `"><img src=x>`
	s := newSite(t)
	s.seedJob("j", report.Status{
		State: report.NeedsAttention, Error: markup, Fix: markup, Note: markup, Slot: &report.Slot{Name: markup, HeldBy: markup},
		Tables: []report.TableStatus{{Name: markup, Target: markup + "2", Error: markup, Fix: markup}},
	})
	browser := s.as(s.admin)
	browser.submit("/tokens", url.Values{"name": {markup}})

	for _, path := range []string{"/", "/jobs/j", "/jobs/j?table=" + url.QueryEscape(markup), "/tokens", "/jobs/" + url.PathEscape(markup)} {
		response := browser.get(path)
		assert.Contains(t, response.Body.String(), "&lt;img src=x&gt;", path)
		assert.NotContains(t, response.Body.String(), "<img src=x>", path)
		assert.Contains(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'", path)
	}
}

func TestJobListPutsTroubleFirst(t *testing.T) {
	s := newSite(t)
	s.seedJob("a-fine", report.Status{State: report.Streaming})
	s.seedJob("z-stopped", report.Status{State: report.NeedsAttention})
	assert.Regexp(t, `(?s)z-stopped.*a-fine`, s.as(s.admin).get("/").Body.String())
}

func TestRefusedActionIsExplainedOnTheJobsPage(t *testing.T) {
	s := newSite(t)
	s.seedJob("j", report.Status{State: report.Paused})
	s.db.Exec(`UPDATE jobs SET desired = 'paused'`)

	response := s.as(s.admin).submit("/jobs/j/resync", nil)
	assert.Equal(t, http.StatusConflict, response.Code)
	assert.Regexp(t, `(?s)is paused, so it cannot copy tables again.*>Resume<`, response.Body.String())
}

func TestTokenFromThePageWorksAndIsShownOnce(t *testing.T) {
	s := newSite(t)
	browser := s.as(s.admin)
	page := browser.submit("/tokens", url.Values{"name": {"laptop"}, "days": {"30"}}).Body.String()
	secret := regexp.MustCompile(`tailrace_\w{26}`).FindString(page)

	assert.Equal(t, http.StatusOK, s.bearer(secret).get("/api/v1/jobs").Code)
	assert.NotContains(t, browser.get("/tokens").Body.String(), secret)
}

func TestEveryAssetOfAPageIsServed(t *testing.T) {
	stranger := newSite(t).visitor(nil)
	assets := regexp.MustCompile(`/static/[^"]+`).FindAllString(stranger.get("/sign-in").Body.String(), -1)
	require.NotEmpty(t, assets)
	for _, asset := range assets {
		assert.Equal(t, http.StatusOK, stranger.get(asset).Code, asset)
	}
	assert.Equal(t, http.StatusNotFound, stranger.get("/static/missing.css").Code)
}
