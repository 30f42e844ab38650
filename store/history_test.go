package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

func TestReadingsAddUpWithinAStepAndOverwriteTheLastRound(t *testing.T) {
	f := newFixture(t)
	job, worker := f.newJob("j"), f.newWorker()
	f.claim(worker)
	f.db.Exec(`INSERT INTO job_samples SELECT $1, 3600, place, place, 1, 999, 999, 999 FROM generate_series(0, 167) place`, job.ID)

	require.NoError(t, worker.SaveReading(t.Context(), job, Reading{Seconds: 5, Rows: 50, LagSeconds: 3, WALBytes: 10}))
	require.NoError(t, worker.SaveReading(t.Context(), job, Reading{Seconds: 15, Rows: 150, LagSeconds: 1, WALBytes: 20}))

	assert.Equal(t, "168|200", f.db.Value(`SELECT count(*), sum(row_count) FILTER (WHERE bucket > place) FROM job_samples WHERE step = 3600`))
	weeks, err := f.Histories(t.Context(), job.OrgID, []string{job.ID}, report.Spans[3])
	require.NoError(t, err)
	samples := weeks[0].Samples // two, if the hour has just turned
	require.NotEmpty(t, samples)
	assert.InDelta(t, 10, samples[0].RowsPerSecond, 0.001)
	assert.InDelta(t, 3, samples[0].LagSeconds, 0.001)
	assert.EqualValues(t, 20, samples[len(samples)-1].RetainedWALBytes)

	weeks, err = f.Histories(t.Context(), f.newOrganization("other").admin.OrgID, []string{job.ID}, report.Spans[3])
	require.NoError(t, err)
	assert.Empty(t, weeks[0].Samples)
	assert.ErrorIs(t, f.newWorker().SaveReading(t.Context(), job, Reading{Seconds: 1}), ErrLeaseLost)
}

func TestAJobKeepsOnlyItsLatestEvents(t *testing.T) {
	f := newFixture(t)
	job, other, worker := f.newJob("j"), f.newJob("other"), f.newWorker()
	f.claim(worker)
	var flood []report.Event
	for i := range EventsKept + 20 {
		flood = append(flood, report.Event{Message: fmt.Sprint(i)})
	}
	require.NoError(t, worker.LogEvents(t.Context(), job, flood))
	require.NoError(t, f.LogAction(t.Context(), f.admin, job.ID, "\x00\xff"+strings.Repeat("é", 2*maxEventText)))

	events, err := f.Events(t.Context(), job, 2*EventsKept)
	require.NoError(t, err)
	require.Len(t, events, EventsKept)
	assert.Len(t, []rune(events[0].Message), maxEventText)
	assert.Equal(t, []string{f.admin.Email, "519", "21"}, []string{events[0].Actor, events[1].Message, events[EventsKept-1].Message})
	events, err = f.Events(t.Context(), other, EventsKept)
	require.NoError(t, err)
	assert.Len(t, events, 1)
}

func TestOnlyARealChangeOfADocumentIsAnEvent(t *testing.T) {
	f := newFixture(t)
	change := jobChange("j")
	change.ID = f.newJob("j").ID
	f.save(Changes{Jobs: []JobChange{change}})
	change.Spec.Source.Publication = "theirs"
	f.save(Changes{Jobs: []JobChange{change}})
	assert.Equal(t, []string{"Created the job", "Changed the job's definition"}, f.db.Rows(`SELECT message FROM job_events ORDER BY id`))
}
