package cli

import (
	"context"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

type connectionCommand struct {
	Test           testConnectionCommand `cmd:"" help:"Sign in to a connection's database."`
	RotatePassword rotatePasswordCommand `cmd:"" help:"Test and save a connection's new password, read from standard input."`
}

type connectionArgument struct {
	Connection string `arg:"" help:"The connection's name."`
	client
}

// check posts the action, prints what it found and fails if that did.
func (c connectionArgument) check(ctx context.Context, out *printer, action string, body any) error {
	var findings report.Findings
	if err := c.post(ctx, pathTo("connections", c.Connection)+"/"+action, body, &findings); err != nil {
		return err
	}
	for _, check := range findings.Checks {
		out.line("%s", check.Message)
		if check.Fix != "" {
			out.line("%s", check.Fix)
		}
	}
	if !findings.OK {
		return exitError{code: exitFailed}
	}
	return nil
}

type testConnectionCommand struct{ connectionArgument }

func (c testConnectionCommand) Run(ctx context.Context, out *printer) error {
	return c.check(ctx, out, "test", nil)
}

type rotatePasswordCommand struct{ connectionArgument }

func (c rotatePasswordCommand) Run(ctx context.Context, out *printer, stdin io.Reader) error {
	password, err := readLimited(stdin)
	if err == nil {
		err = c.check(ctx, out, "password", report.ConnectionPassword{Password: strings.TrimRight(string(password), "\r\n")})
	}
	if err == nil {
		out.line("connection %s has its new password", c.Connection)
	}
	return err
}

func (c getCommand) printConnections(ctx context.Context, out *printer, connections []spec.Connection) error {
	var statuses []report.ConnectionStatus
	if err := c.get(ctx, "/connection-statuses", &statuses); err != nil {
		return err
	}
	byName := map[string]report.ConnectionStatus{}
	for _, status := range statuses {
		byName[status.Name] = status
	}
	rows := [][]string{{"NAME", "URL", "LAST TEST", "MADE BY", "JOBS"}}
	for _, connection := range connections {
		status, test := byName[connection.Name], "none"
		if status.Check != nil && status.CheckedAt != nil {
			test = string(status.Check.Outcome) + ", " + humanize.Time(*status.CheckedAt)
		}
		rows = append(rows, []string{connection.Name, connection.URL, test, status.CreatedBy, strings.Join(status.UsedBy, ",")})
	}
	out.table(rows)
	return nil
}
