package cli

import (
	"context"
	"net/http"

	"tailrace/internal/report"
)

type deleteCommand struct {
	Connection deleteConnectionCommand `cmd:"" aliases:"connections" help:"Delete a connection that no job uses."`
	Job        deleteJobCommand        `cmd:"" aliases:"jobs" help:"Delete a job, and the slot and publications that it made. Target tables stay."`
}

type deleteConnectionCommand struct {
	Name string `arg:"" help:"The connection's name."`
	client
}

func (c deleteConnectionCommand) Run(ctx context.Context, out *printer) error {
	if err := c.call(ctx, http.MethodDelete, pathTo("connections", c.Name), nil, nil); err != nil {
		return err
	}
	out.line("connection %s deleted", c.Name)
	return nil
}

type deleteJobCommand struct {
	jobArgument
	Force bool `help:"Forget the job even if its source cannot be cleaned up."`
}

func (c deleteJobCommand) Run(ctx context.Context, out *printer) error {
	path := pathTo("jobs", c.Job)
	if c.Force {
		path += "?force=true"
	}
	var removal report.Removal
	if err := c.call(ctx, http.MethodDelete, path, nil, &removal); err != nil {
		return err
	}
	out.line("job %s deleted", c.Job)
	if removal.CleanupSQL != "" {
		out.line("The source was not cleaned up, and may keep WAL until you run this on it:")
		out.block("  ", removal.CleanupSQL)
	}
	return nil
}
