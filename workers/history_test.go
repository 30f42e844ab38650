package workers

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

func TestTheMeterCountsOnlyNewRowsAndPacesACopy(t *testing.T) {
	began := time.Now()
	at := func(seconds int, state report.State, copied, inserts int64) report.Status {
		return report.Status{UpdatedAt: began.Add(time.Duration(seconds) * time.Second), Tables: []report.TableStatus{
			{Name: "t", State: state, RowsCopied: copied, RowsEstimated: 1000, Inserts: inserts},
		}}
	}
	var m meter
	m.start(at(0, report.Streaming, 1000, 500), began)
	var status report.Status
	for _, status = range []report.Status{
		at(1, report.Streaming, 1000, 520), at(2, report.Copying, 0, 520), at(8, report.Copying, 100, 520), at(10, report.Copying, 300, 520),
	} {
		m.measure(&status)
	}
	assert.InDelta(t, 7, status.Tables[0].SecondsLeft, 0.001, "the wait for its turn is no part of its pace")
	reading, due := m.take(status.UpdatedAt)
	require.True(t, due)
	assert.EqualValues(t, 320, reading.Rows)
	m.measure(&status)
	assert.InDelta(t, 32, status.RowsPerSecond, 0.001)
}

func TestTheJournalLogsChangesOnce(t *testing.T) {
	stopped := report.Status{State: report.NeedsAttention, Error: "t0: broken"}
	for i := range tablesNamed + 5 {
		stopped.Tables = append(stopped.Tables, report.TableStatus{Name: fmt.Sprint("t", i), State: report.NeedsAttention, Error: "broken"})
	}
	var j journal
	j.start(report.Status{State: report.Streaming, UpdatedAt: time.Now().Add(-time.Hour)})
	for _, status := range []report.Status{
		{State: report.Starting}, {State: report.Streaming}, {State: report.Retrying, Error: "port 1"}, {State: report.Retrying, Error: "port 2"},
		stopped, stopped,
	} {
		j.follow(status)
	}
	var messages []string
	for _, event := range j.take() {
		messages = append(messages, event.Message)
	}
	require.Len(t, messages, tablesNamed+4)
	assert.Equal(t, []string{"A worker took the job up, after 1h0m0s without one", "Failed, and trying again", "Set aside t0"}, messages[:3])
	assert.Equal(t, []string{"Set aside 5 more", "Needs attention"}, messages[tablesNamed+2:])
}

func TestAStandstillNeedsWorkThatDoesNotMove(t *testing.T) {
	var s standstill
	now := time.Now()
	after := func(count int64, hasWork bool) time.Duration {
		now = now.Add(time.Minute)
		return s.lasted(count, hasWork, now)
	}
	assert.Equal(t, []time.Duration{0, 0, time.Minute, 0}, []time.Duration{after(1, false), after(1, false), after(1, true), after(2, true)})
}

func TestAnEndThatDoesNotAnswerIsAStall(t *testing.T) {
	for want, now := range map[string]condition{
		errTargetUnresponsive.Cause: {stall: errTargetUnresponsive},
		errSourceUnresponsive.Cause: {careFailure: fmt.Errorf("source: %w", context.DeadlineExceeded)},
	} {
		status := report.Status{State: report.Streaming, LagSeconds: 31}
		markStalled(&status, now)
		assert.Equal(t, []any{report.Retrying, true, want}, []any{status.State, status.Stalled, status.Error})
	}
}

func TestAStreamOrACopyThatMovesNothingIsUnresponsive(t *testing.T) {
	brief := unresponsiveAfter - time.Second
	assert.Nil(t, unresponsive(brief, brief))
	assert.Equal(t, errTargetUnresponsive, unresponsive(unresponsiveAfter, 0))
	assert.Equal(t, errCopyUnresponsive, unresponsive(0, unresponsiveAfter))
}
