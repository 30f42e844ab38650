package web

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"tailrace/internal/report"
)

func TestAPlotBreaksWhereNoWorkerReported(t *testing.T) {
	at := func(step int64) time.Time { return time.Unix(step*10, 0) }
	p := newPlot(throughput, report.History{StepSeconds: 10, From: at(0), To: at(5), Samples: []report.Sample{
		{At: at(0), RowsPerSecond: 0}, {At: at(1), RowsPerSecond: 150}, {At: at(3), RowsPerSecond: 0.01},
	}})
	assert.Equal(t, "M0 100.0 0.5 100.0 1.5 25.0H2M3 100.0 3.5 100.0H4", p.line)
	assert.Equal(t, []string{"0", "150", "", "0.1", ""}, p.readings)
}
