package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/test/testenv"
)

// BenchmarkDashboard serves whole pages from a real store of 500 jobs. Every twentieth has 5,000 tables, half of
// them with a rule of their own in its document, and every job has a full history and event log.
func BenchmarkDashboard(b *testing.B) {
	db := testenv.TargetDB(b)
	s, err := store.Open(b.Context(), db.URL, []byte("a key of enough bytes"))
	require.NoError(b, err)
	b.Cleanup(s.Close)
	admin, err := s.CreateOrganization(b.Context(), store.Founder{Organization: "acme", Email: adminEmail})
	require.NoError(b, err)
	require.NoError(b, s.CreateSession(b.Context(), admin, "session", time.Hour))
	seedFleet(b, s, admin)
	db.Exec(`INSERT INTO job_events (job_id, level, actor, message, detail)
		SELECT id, 'info', '', 'Began to copy 1 table again', 'public.orders' FROM jobs, generate_series(1, $1::int)`, store.EventsKept)
	for _, span := range report.Spans {
		db.Exec(`INSERT INTO job_samples SELECT id, $1::int, bucket % $2::int, bucket, $1::int, random() * 1e6, random(), random() * 1e9
			FROM jobs, generate_series(0, $2::int - 1) ago, LATERAL (SELECT extract(epoch FROM now())::bigint / $1::int - ago AS bucket) b`,
			int(span.Step.Seconds()), span.Steps)
	}
	db.Exec(`UPDATE statuses SET saved_at = now() + interval '1 hour'; UPDATE workers SET expires_at = now() + interval '1 hour'; ANALYZE`)

	site := New(Config{Store: s, DataDir: b.TempDir()})
	for _, page := range [][2]string{
		{"list", "/"}, {"list-search", "/?search=job-4&filter=streaming&page=2"}, {"job-20-tables", "/jobs/job-001"},
		{"job-5000-tables", "/jobs/job-000?span=1w"}, {"job-5000-search", "/jobs/job-000?table=table_4&page=3"}, {"events", "/jobs/job-000/events"},
	} {
		b.Run(page[0], func(b *testing.B) {
			for b.Loop() {
				request, response := httptest.NewRequestWithContext(b.Context(), http.MethodGet, page[1], nil), httptest.NewRecorder()
				request.Header.Set("Cookie", "tailrace_session=session")
				site.ServeHTTP(response, request)
				require.Equal(b, http.StatusOK, response.Code)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/page")
		})
	}
}

func seedFleet(b *testing.B, s *store.Store, admin store.Member) {
	changes := store.Changes{Connections: []store.ConnectionChange{{Spec: spec.Connection{
		Kind: spec.KindConnection, Name: "db", URL: "postgres://cdc@db.example/shop",
	}}}}
	statuses := map[string]report.Status{}
	for i := range 500 {
		job := spec.Job{
			Kind: spec.KindJob, Name: fmt.Sprintf("job-%03d", i),
			Source: spec.Source{Type: "cdc", Connection: "db"}, Target: spec.Target{Type: "sql", Connection: "db"},
		}
		status, tables := report.Status{State: report.Streaming, Slot: &report.Slot{Active: true}}, 20
		if i%20 == 0 {
			tables = 5000
		}
		for t := range tables {
			name := fmt.Sprintf("public.table_%04d", t)
			status.Tables = append(status.Tables, report.TableStatus{Name: name, Target: name, State: report.Streaming, Inserts: int64(t)})
			if t%2 == 0 {
				job.Source.ExcludeColumns = append(job.Source.ExcludeColumns, spec.ParseRules(name+".secret")...)
			}
		}
		changes.Jobs, statuses[job.Name] = append(changes.Jobs, store.JobChange{Spec: job}), status
	}
	require.NoError(b, s.Save(b.Context(), admin, changes))
	worker, err := s.RegisterWorker(b.Context())
	require.NoError(b, err)
	b.Cleanup(worker.Close)
	jobs, err := worker.Claim(b.Context())
	require.NoError(b, err)
	for _, job := range jobs {
		require.NoError(b, worker.SaveStatus(b.Context(), job, statuses[job.Name]))
	}
}
