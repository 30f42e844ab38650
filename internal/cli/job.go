package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tailrace/internal/report"
)

// jobArgument is what every command about one job takes.
type jobArgument struct {
	Job string `arg:"" help:"The job's name."`
	client
}

func (j jobArgument) path(action string) string { return pathTo("jobs", j.Job) + "/" + action }

// act posts the action, and says what has then happened to the job.
func (j jobArgument) act(ctx context.Context, out *printer, action string, body any, outcome string) error {
	if err := j.post(ctx, j.path(action), body, nil); err != nil {
		return err
	}
	out.line("job %s %s", j.Job, outcome)
	return nil
}

type pauseCommand struct{ jobArgument }

func (c pauseCommand) Run(ctx context.Context, out *printer) error {
	return c.act(ctx, out, "pause", nil, "paused; the source keeps WAL for it until you resume it or release its slot")
}

type resumeCommand struct{ jobArgument }

func (c resumeCommand) Run(ctx context.Context, out *printer) error {
	return c.act(ctx, out, "resume", nil, "resumed")
}

type releaseSlotCommand struct{ jobArgument }

func (c releaseSlotCommand) Run(ctx context.Context, out *printer) error {
	return c.act(ctx, out, "release-slot", nil, "paused and its slot released; resume copies every table again")
}

type resyncCommand struct {
	jobArgument
	Table string `arg:"" optional:"" help:"SCHEMA.TABLE on the source. Omit it for every table."`
}

func (c resyncCommand) Run(ctx context.Context, out *printer) error {
	outcome := "will copy " + cmp.Or(c.Table, "every table") + " again"
	return c.act(ctx, out, "resync", report.ResyncRequest{Table: c.Table}, outcome)
}

type waitCommand struct {
	jobArgument
	Timeout time.Duration `default:"60s" help:"How long to wait, such as 90s or 10m."`
}

func (c waitCommand) Validate() error {
	if c.Timeout <= 0 || c.Timeout > 24*time.Hour {
		return errors.New("--timeout must be more than 0s and at most 24h")
	}
	return nil
}

func (c waitCommand) Run(ctx context.Context, out *printer) error {
	// The server keeps the time, and says what the job was doing. This deadline is for a server that hangs.
	ctx, cancel := context.WithTimeout(ctx, c.Timeout+answerTimeout)
	defer cancel()
	return c.act(ctx, out, "wait", report.WaitRequest{TimeoutSeconds: c.Timeout.Seconds()}, "is caught up")
}
