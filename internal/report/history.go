package report

import "time"

// Span is a period that ends now, and how finely it is sampled.
type Span struct {
	Name  string
	Step  time.Duration
	Steps int
}

// Spans are all that is kept of a job's past, shortest first.
var Spans = []Span{
	{"10m", 10 * time.Second, 60},
	{"1h", 30 * time.Second, 120},
	{"1d", 10 * time.Minute, 144},
	{"1w", time.Hour, 168},
}

// History is a job's samples over one span, oldest first. A step in which no worker reported has none.
type History struct {
	Span        string `json:"span"`
	StepSeconds int    `json:"step_seconds"`
	// From is the start of the first step, and To the end of the current one.
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Samples []Sample  `json:"samples"`
}

// Sample describes the step that starts At, by its mean rate and its highest lag and WAL.
type Sample struct {
	At               time.Time `json:"at"`
	RowsPerSecond    float64   `json:"rows_per_second"`
	LagSeconds       float64   `json:"lag_seconds"`
	RetainedWALBytes int64     `json:"retained_wal_bytes"`
}

// Level is how much an event matters.
type Level string

// The levels of events.
const (
	Info    Level = "info"
	Success Level = "success"
	Warning Level = "warning"
	Failure Level = "failure"
)

// Event is one entry of a job's log.
type Event struct {
	At    time.Time `json:"at"`
	Level Level     `json:"level" enum:"info,success,warning,failure"`
	// Actor is the person who did it, or empty for Tailrace itself.
	Actor   string `json:"actor,omitempty"`
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
}

// Growth describes a slot that keeps more and more WAL.
type Growth struct {
	BytesPerSecond float64
	// UntilCap is zero if the job has no cap.
	UntilCap time.Duration
}
