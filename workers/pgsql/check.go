package pgsql

import (
	"fmt"
	"slices"

	"tailrace/internal/report"
	"tailrace/workers/change"
)

// FailedCheck reports an explained error as a preflight failure. It keeps a problem that was found apart from a
// check that could not be made.
func FailedCheck(name string, err error) report.Check {
	if fault := change.AsFault(err); fault != nil {
		return report.Check{Name: name, Outcome: report.Fail, Message: fault.Cause, Fix: fault.Fix}
	}
	return report.Check{
		Name: name, Outcome: report.Fail, Message: "Could not check: " + err.Error(),
		Fix: "Check the connection's host and port, and that the server is running and can be reached from Tailrace.",
	}
}

// Passed is a check that found nothing wrong.
func Passed(name, message string) report.Check {
	return report.Check{Name: name, Outcome: report.Pass, Message: message}
}

// Condense keeps a list of like findings readable when one cause affects thousands of tables.
func Condense(checks []report.Check) []report.Check {
	const most = 20
	checks = slices.Compact(checks)
	if len(checks) <= most {
		return checks
	}
	rest := checks[most]
	rest.Message, rest.Fix = fmt.Sprintf("The same goes for %d more.", len(checks)-most), ""
	return append(checks[:most:most], rest)
}
