package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize"

	"tailrace/internal/report"
)

var differenceWords = map[string]string{
	"missing":   "missing from the target",
	"extra":     "only in the target",
	"different": "different",
}

type verifyCommand struct {
	jobArgument
	formatFlag
}

func (c verifyCommand) Run(ctx context.Context, out *printer) error {
	var result report.Verification
	if err := c.post(ctx, c.path("verify"), nil, &result); err != nil {
		return exitError{exitUncompared, err}
	}
	if err := c.show(out, result, func() { printVerification(out, result) }); err != nil {
		return exitError{exitUncompared, err}
	}
	switch {
	case result.Equal:
		return nil
	case slices.ContainsFunc(result.Tables, differs):
		return exitError{code: exitFailed}
	}
	return exitError{exitUncompared, errors.New("not every table could be compared")}
}

func differs(table report.TableVerification) bool { return !table.Equal && table.Error == "" }

func printVerification(out *printer, result report.Verification) {
	rows := [][]string{{"TABLE", "RESULT", "SOURCE ROWS", "TARGET ROWS"}}
	for _, table := range result.Tables {
		rows = append(rows, verificationRow(table))
	}
	out.table(rows)
	for _, table := range result.Tables {
		printFindings(out, table)
	}
	out.line("")
	out.block("Note: ", result.Note)
	if result.Equal {
		out.line("Source and target agree.")
	} else if slices.ContainsFunc(result.Tables, differs) {
		out.line("Source and target differ. To repair a table: tailrace resync JOB SCHEMA.TABLE")
	}
}

func verificationRow(table report.TableVerification) []string {
	outcome := "equal"
	if table.Error != "" {
		return []string{table.Name, "not compared", "-", "-"}
	} else if !table.Equal {
		outcome = "differs"
	}
	return []string{table.Name, outcome, humanize.Comma(table.SourceRows), humanize.Comma(table.TargetRows)}
}

func printFindings(out *printer, table report.TableVerification) {
	if table.Error == "" && table.Note == "" && len(table.Differences) == 0 {
		return
	}
	out.line("")
	out.line("%s", table.Name)
	out.block("  error: ", table.Error)
	out.block("  note: ", table.Note)
	for _, difference := range table.Differences {
		out.line("  %s  %s", difference.Key, differenceWords[difference.Kind])
	}
	if table.More {
		out.line("  and more")
	}
}
