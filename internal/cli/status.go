package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"tailrace/internal/report"
)

type statusCommand struct {
	jobArgument
	formatFlag
}

func (c statusCommand) Run(ctx context.Context, out *printer) error {
	var status report.Status
	if err := c.get(ctx, c.path("status"), &status); err != nil {
		return err
	}
	return c.show(out, status, func() { printStatus(out, status) })
}

func printStatus(out *printer, status report.Status) {
	out.line("Job:      %s", status.Name)
	out.line("State:    %s", status.State)
	out.block("Error:    ", status.Error)
	out.block("Fix:      ", status.Fix)
	out.block("Note:     ", status.Note)
	out.line("Lag:      %s, %s", showLag(status.LagSeconds), showBytes(status.LagBytes))
	if status.Slot != nil {
		printSlot(out, *status.Slot)
	}
	if !status.UpdatedAt.IsZero() {
		out.line("Updated:  %s", humanize.Time(status.UpdatedAt))
	}
	if len(status.Tables) > 0 {
		out.line("")
		printTableStatuses(out, status.Tables)
	}
}

func printSlot(out *printer, slot report.Slot) {
	activity, limit := "inactive", "no cap"
	if slot.Active {
		activity = "active"
	}
	if slot.MaxRetainedBytes > 0 {
		limit = "cap " + showBytes(slot.MaxRetainedBytes)
	}
	out.line("Slot:     %s (%s)", slot.Name, activity)
	out.line("WAL:      %s retained (%s)", showBytes(slot.RetainedWALBytes), limit)
	out.block("Held by:  ", slot.HeldBy)
}

func printTableStatuses(out *printer, tables []report.TableStatus) {
	rows := [][]string{{"TABLE", "TARGET", "STATE", "COPIED", "INSERTS", "UPDATES", "DELETES", "LAG"}}
	for _, table := range tables {
		rows = append(rows, tableRow(table))
	}
	out.table(rows)
	for _, table := range tables {
		if table.Error != "" {
			out.line("")
			out.line("%s", table.Name)
			out.block("  error: ", table.Error)
			out.block("    fix: ", table.Fix)
		}
	}
}

func tableRow(table report.TableStatus) []string {
	state, copied := string(table.State), humanize.Comma(table.RowsCopied)
	if table.InsertOnly {
		state += " (insert only)"
	}
	if table.State == report.Copying && table.RowsEstimated > table.RowsCopied {
		copied = fmt.Sprintf("%s of about %s", copied, humanize.Comma(table.RowsEstimated))
	}
	return []string{
		table.Name, table.Target, state, copied,
		humanize.Comma(table.Inserts), humanize.Comma(table.Updates), humanize.Comma(table.Deletes), showLag(table.LagSeconds),
	}
}

func showLag(seconds float64) string {
	lag := time.Duration(seconds * float64(time.Second))
	if lag < time.Second {
		return lag.Round(time.Millisecond).String()
	}
	return lag.Round(time.Second).String()
}

func showBytes(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }
