package web

import (
	"fmt"
	"math"
	"strings"
	"time"

	"tailrace/internal/report"
)

// measure is one of the things that a history holds.
type measure struct {
	title string
	value func(report.Sample) float64
	// top is the round value at which an axis ends that has to reach peak.
	top  func(peak float64) float64
	show func(float64) string
}

var (
	throughput = measure{"Rows per second", func(s report.Sample) float64 { return s.RowsPerSecond }, roundUp, rate}
	measures   = []measure{
		throughput,
		{"Lag", func(s report.Sample) float64 { return s.LagSeconds }, roundUpSeconds, showSeconds},
		{"WAL retained on the source", func(s report.Sample) float64 { return float64(s.RetainedWALBytes) }, roundUpBytes, showBytes},
	}
	spanLabels = map[string]struct{ choice, start string }{
		"10m": {"10 min", "10 min ago"}, "1h": {"Hour", "1 hour ago"}, "1d": {"Day", "1 day ago"}, "1w": {"Week", "1 week ago"},
	}
)

// plotHeight is that of a plot's coordinates, in which each step is one wide.
const plotHeight = 100

// plot is a measure drawn over a history.
type plot struct {
	measure
	steps         int
	peak, ceiling float64
	// line and area are SVG paths. Both break where no worker reported, so that a gap never reads as a calm.
	line, area string
	// readings has the text for each step, or none.
	readings []string
}

func newPlot(m measure, history report.History) plot {
	step := time.Duration(history.StepSeconds) * time.Second
	p := plot{measure: m, steps: int(history.To.Sub(history.From) / step)}
	p.readings = make([]string, p.steps)
	for _, sample := range history.Samples {
		p.peak = max(p.peak, m.value(sample))
	}
	p.ceiling = m.top(p.peak)
	var line, area strings.Builder
	for samples := history.Samples; len(samples) > 0; {
		length := 1
		for length < len(samples) && samples[length].At.Sub(samples[length-1].At) == step {
			length++
		}
		first := int(samples[0].At.Sub(history.From) / step)
		points := p.trace(samples[:length], first)
		fmt.Fprintf(&line, "M%s", points)
		fmt.Fprintf(&area, "M%sV%dH%dZ", points, plotHeight, first)
		samples = samples[length:]
	}
	p.line, p.area = line.String(), area.String()
	return p
}

// trace goes through the middle of each step, and on to the edges, so that a single sample shows too.
func (p plot) trace(run []report.Sample, first int) string {
	height := func(sample report.Sample) float64 { return plotHeight * (1 - p.value(sample)/p.ceiling) }
	points := fmt.Appendf(nil, "%d %.1f", first, height(run[0]))
	for i, sample := range run {
		points = fmt.Appendf(points, " %d.5 %.1f", first+i, height(sample))
		p.readings[first+i] = p.show(p.value(sample))
	}
	return string(fmt.Appendf(points, "H%d", first+len(run)))
}

func (p plot) viewBox() string { return fmt.Sprintf("0 0 %d %d", p.steps, plotHeight) }

func roundUp(peak float64) float64 {
	magnitude := math.Pow(10, math.Floor(math.Log10(max(peak, 1))))
	return firstAtLeast(peak, magnitude, 2*magnitude, 5*magnitude, 10*magnitude)
}

func roundUpSeconds(peak float64) float64 {
	return firstAtLeast(peak, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600*roundUp(peak/3600))
}

func roundUpBytes(peak float64) float64 { return math.Exp2(math.Ceil(math.Log2(max(peak, 1<<20)))) }

func firstAtLeast(least float64, rising ...float64) float64 {
	for _, value := range rising {
		if value >= least {
			return value
		}
	}
	return least
}

func showSeconds(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.0f ms", seconds*1000)
	}
	return strings.TrimSuffix(strings.TrimSuffix(duration(seconds), " 0 s"), " 0 min")
}

func showBytes(bytes float64) string { return size(int64(bytes)) }
