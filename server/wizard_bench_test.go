//go:build unix

package server

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkWizard times whole requests on a source of 5,000 tables with ten columns each, beside 500 jobs.
func BenchmarkWizard(b *testing.B) {
	w := newWizardSite(b, `SELECT`)
	for schema := range 50 {
		w.source.Exec(fmt.Sprintf(`CREATE SCHEMA s%d; DO $$ BEGIN FOR n IN 1..100 LOOP EXECUTE format(
			'CREATE TABLE s%[1]d.t%%s (id int PRIMARY KEY, a int, b int, c date, d date, e bool, f bigint, g uuid, h real, ssn_pii int)', n + %[1]d * 100);
			END LOOP; END $$`, schema))
	}
	w.source.Exec(`ANALYZE`)
	w.db.Exec(`INSERT INTO jobs (id, org_id, name, spec, source_id, target_id, applied)
		SELECT gen_random_uuid(), $1, 'job-' || n, $2, '', '', false FROM generate_series(1, 500) n`, w.actor.OrgID, jobDocument)
	w.toTables().toReview()
	measure := func(name, method, step string, fields ...string) {
		b.Run(name, func(b *testing.B) {
			before := processorTime(b)
			for b.Loop() {
				require.Equal(b, http.StatusOK, w.request(method, step, fields...).Code)
			}
			b.ReportMetric(float64((processorTime(b)-before).Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
	for _, step := range []string{"source", "publication", "tables", "target", "review"} {
		measure("open_"+step, http.MethodGet, step)
	}
	measure("read_source_again", http.MethodPost, "tables", "reread", "source")
	measure("review_checks", http.MethodPost, "review")
	measure("search", http.MethodPost, "tables", "search", "t49")
	measure("untick", http.MethodPost, "tables", "search", "", "pick", `["s1","t101"]`, "to", "off")
	measure("rule_preview", http.MethodPost, "tables", "way", "rules",
		"include_tables", "s.*.t.*", "exclude_tables", "t.*7\ns3.*", "exclude_columns", "*.*.(.*_pii)\n*.h")
	w.post("tables", "way", "boxes", "include_tables", "", "exclude_tables", "", "exclude_columns", "", "all", "off")
	measure("tick_with_5000_unticked", http.MethodPost, "tables", "pick", `["s1","t101"]`, "to", "on")
}

// processorTime is steadier than the clock on a busy machine. It leaves out the databases' share.
func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
