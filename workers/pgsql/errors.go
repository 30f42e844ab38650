package pgsql

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"tailrace/internal/dial"
	"tailrace/workers/change"
)

// passing lists the SQLSTATE classes and codes that time can cure: lost connections, deadlocks, exhausted resources,
// restarts, locks, and a server that is read-only during a failover.
var passing = []string{"08", "40", "53", "57", "58", "25006", "25P03", pgerrcode.LockNotAvailable, pgerrcode.ObjectInUse}

// quotedValue is where a data exception repeats the value that it refused.
var quotedValue = regexp.MustCompile(`(?s) ?(0x[0-9a-f]{2}.*|".*"|: .*)`)

// Error is a database error with no row value left in it.
type Error struct {
	// Code is the SQLSTATE, if the server answered.
	Code  string
	cause error
}

func (e *Error) Error() string { return e.cause.Error() }
func (e *Error) Unwrap() error { return e.cause }

// Code returns the SQLSTATE in err, if there is one.
func Code(err error) string {
	if explained, ok := errors.AsType[*Error](err); ok {
		return explained.Code
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// Explain makes an error fit for logs and people. What retrying cannot cure becomes a change.Fault.
func (s Server) Explain(err error) error {
	if _, explained := errors.AsType[*Error](err); explained || err == nil || change.AsFault(err) != nil {
		return err
	}
	if tableErr, ok := errors.AsType[*change.TableError](err); ok {
		return &change.TableError{Table: tableErr.Table, Err: s.Explain(tableErr.Err)}
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return &Error{Code: refusal.Code, cause: s.explainRefusal(refusal)}
	}
	if refusal := dial.AsRefusal(err); refusal != nil {
		return &change.Fault{Cause: fmt.Sprintf("Tailrace cannot connect to the %s: %s.", s.Role, refusal.Cause), Fix: refusal.Fix}
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &change.Fault{
			Cause: fmt.Sprintf("The %s's certificate is not trusted: %v.", s.Role, untrusted.Err),
			Fix:   "Put the certificate of its authority in the connection's tls.ca, and use a host name that the certificate lists.",
		}
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return &Error{cause: fmt.Errorf("%s: %w", s.Role, err)}
}

func (s Server) explainRefusal(refusal *pgconn.PgError) error {
	message := refusal.Message
	switch {
	case refusal.Routine == "exec_stmt_raise", refusal.Routine == "exec_stmt_assert":
		message = "a trigger or function raised an error, which is in the server's log"
	case strings.HasPrefix(refusal.Code, "22"):
		message = quotedValue.ReplaceAllString(message, " (value hidden)")
	}
	if slices.ContainsFunc(passing, func(code string) bool { return strings.HasPrefix(refusal.Code, code) }) {
		return fmt.Errorf("%s: %s (SQLSTATE %s)", s.Role, message, refusal.Code)
	}
	return &change.Fault{
		Cause: fmt.Sprintf("The %s refused: %s (SQLSTATE %s).", s.Role, message, refusal.Code),
		Fix:   s.fixFor(refusal.Code),
	}
}

func (s Server) fixFor(code string) string {
	switch {
	case strings.HasPrefix(code, "28"):
		return "Correct the connection's user and password, or the server's pg_hba.conf."
	case code == "3D000":
		return "Correct the database's name in the connection's URL."
	case code == pgerrcode.InsufficientPrivilege:
		return fmt.Sprintf("Grant the right to %s on the %s, then resume the job.", Ident(s.Config.User), s.Role)
	default:
		return fmt.Sprintf("Remove the cause on the %s, then resume the job.", s.Role)
	}
}
