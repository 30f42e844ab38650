package preflight

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"tailrace/internal/report"
	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// attemptPrefix is what pgx puts before the cause of each failed attempt.
var attemptPrefix = regexp.MustCompile(`^(?:\S+ \(\S+\): (?:dial|tls) error: |hostname resolving error: )`)

// failedConnection says once why the server was not reached, where pgx says it for each address and TLS mode.
func failedConnection(name string, err error) report.Check {
	check := pgsql.FailedCheck(name, err)
	unreached, ok := errors.AsType[*pgconn.ConnectError](err)
	if !ok || change.AsFault(err) != nil {
		return check
	}
	var causes []string
	for attempt := range strings.SplitSeq(unreached.Unwrap().Error(), "\n") {
		causes = append(causes, attemptPrefix.ReplaceAllString(attempt, ""))
	}
	check.Message = "Could not connect: " + strings.Join(slices.Compact(causes), "; ") + "."
	if last := causes[len(causes)-1]; strings.Contains(last, "refused TLS") {
		check.Fix = "Turn ssl on in the server, or choose a TLS mode that does not need it."
	} else if strings.HasPrefix(last, "the SSH server") {
		check.Fix = "Check that Tailrace can reach the tunnel's host and port, and that server the URL's."
	}
	return check
}
