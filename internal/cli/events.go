package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tailrace/internal/report"
)

type eventsCommand struct {
	jobArgument
	formatFlag
}

func (c eventsCommand) Run(ctx context.Context, out *printer) error {
	var events []report.Event
	if err := c.get(ctx, c.path("events"), &events); err != nil {
		return err
	}
	slices.Reverse(events) // so that the newest is next to the prompt
	return c.show(out, events, func() {
		for _, event := range events {
			out.line("%s  %s: %s", event.At.UTC().Format(time.RFC3339), cmp.Or(event.Actor, "tailrace"), event.Message)
			out.block("                      ", event.Detail)
		}
	})
}
