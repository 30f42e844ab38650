package api

import (
	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tailrace/internal/report"
)

// The label is job_name because Prometheus keeps "job" for its own scrape jobs.
func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("tailrace_"+name, help, append([]string{"job_name"}, labels...), nil)
}

var (
	jobState     = describe("job_state", "1 for the state that the job is in, and 0 for the others.", "state")
	jobLag       = describe("job_lag_seconds", "Age of the oldest source commit that the target may lack.")
	jobLagBytes  = describe("job_lag_bytes", "Source log beyond the target's checkpoint.")
	retainedWAL  = describe("slot_retained_wal_bytes", "WAL that the source keeps for the job.")
	walCap       = describe("slot_max_retained_wal_bytes", "Retained WAL at which the job drops its slot.")
	tableStopped = describe("table_needs_attention", "1 if the table has stopped.", "table")
	tableCopied  = describe("table_rows_copied", "Rows read by the table's latest copy.", "table")
	tableChanges = describe("table_changes_total", "Changes written to the target.", "table", "operation")

	jobStates = []report.State{report.Starting, report.Copying, report.Streaming, report.Retrying, report.Paused, report.NeedsAttention}
)

// metrics gathers afresh for each caller, who may see only one organization's jobs.
func (a *api) metrics(c echo.Context) error {
	ctx := c.Request().Context()
	actor, err := a.actorOf(ctx, c.Request().Header.Get(echo.HeaderAuthorization))
	if err != nil {
		return err
	}
	statuses, err := a.control.Statuses(ctx, actor)
	if err != nil {
		return err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(statuses))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}).ServeHTTP(c.Response(), c.Request())
	return nil
}

type collector []report.Status

func (collector) Describe(chan<- *prometheus.Desc) {}

func (statuses collector) Collect(out chan<- prometheus.Metric) {
	for _, status := range statuses {
		samples{out: out, job: status.Name}.addJob(status)
	}
}

type samples struct {
	out chan<- prometheus.Metric
	job string
}

func (s samples) addJob(status report.Status) {
	for _, state := range jobStates {
		s.gauge(jobState, oneIf(status.State == state), string(state))
	}
	s.gauge(jobLag, status.LagSeconds)
	s.gauge(jobLagBytes, float64(status.LagBytes))
	if slot := status.Slot; slot != nil {
		s.gauge(retainedWAL, float64(slot.RetainedWALBytes))
		if slot.MaxRetainedBytes > 0 {
			s.gauge(walCap, float64(slot.MaxRetainedBytes))
		}
	}
	for _, table := range status.Tables {
		s.gauge(tableStopped, oneIf(table.State == report.NeedsAttention), table.Name)
		s.gauge(tableCopied, float64(table.RowsCopied), table.Name)
		for operation, changes := range map[string]int64{"insert": table.Inserts, "update": table.Updates, "delete": table.Deletes} {
			s.out <- prometheus.MustNewConstMetric(tableChanges, prometheus.CounterValue, float64(changes), s.job, table.Name, operation)
		}
	}
}

func (s samples) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s.out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{s.job}, labels...)...)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
