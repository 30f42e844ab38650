package cli

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// maxListedMatches keeps one broad rule from burying the plan. The JSON output has every match.
const maxListedMatches = 20

func printApplied(out *printer, applied report.Applied, dryRun bool) {
	for _, result := range applied.Results {
		out.line("%s %s", labelOf(result.Kind, result.Name), outcomeOf(result.Action, applied.OK && !dryRun))
		for _, check := range result.AllChecks() {
			if dryRun || check.Outcome != report.Pass {
				out.block(fmt.Sprintf("  %-4s  ", check.Outcome), check.Name+": "+check.Message)
				out.block("        fix: ", check.Fix)
			}
		}
		if dryRun && result.Plan != nil {
			printRules(out, result.Plan.Rules)
			printPlannedTables(out, result.Plan.Tables)
			printStatements(out, "On the source", result.Plan.SourceDDL)
			printStatements(out, "On the target", result.Plan.TargetDDL)
			out.line("")
		}
	}
	if dryRun {
		out.line("Dry run: nothing was changed.")
	}
}

func outcomeOf(action report.Action, saved bool) string {
	if saved || action == report.Unchanged || action == report.Refused {
		return string(action)
	}
	return "would be " + string(action)
}

func printHeading(out *printer, heading string, entries int) {
	if entries > 0 {
		out.text("\n  " + heading + "\n")
	}
}

func printRules(out *printer, rules []report.RuleMatch) {
	printHeading(out, "Rules", len(rules))
	for _, rule := range rules {
		out.line("    %s: %s", rule.List, rule.Rule)
		out.line("      read as:  %s", rule.Reading)
		out.line("      matches:  %s", listMatches(rule.Matches))
	}
}

func listMatches(names []string) string {
	if len(names) == 0 {
		return "nothing"
	}
	if more := len(names) - maxListedMatches; more > 0 {
		return fmt.Sprintf("%s and %d more (-o json lists all)", strings.Join(names[:maxListedMatches], ", "), more)
	}
	return strings.Join(names, ", ")
}

func printPlannedTables(out *printer, tables []report.PlannedTable) {
	printHeading(out, "Tables", len(tables))
	for _, table := range tables {
		out.line("    %s -> %s (%s)", table.Name, spec.QualifiedName(table.TargetSchema, table.TargetTable), describeCopy(table))
		printColumns(out, "key:", table.Key)
		printColumns(out, "sent:", table.Sent)
		printColumns(out, "withheld:", table.Withheld)
	}
}

func describeCopy(table report.PlannedTable) string {
	text := "no copy"
	if table.Copy && table.RowsEstimated > 0 {
		text = fmt.Sprintf("copy about %s rows", humanize.Comma(table.RowsEstimated))
	} else if table.Copy {
		text = "copy"
	}
	if table.InsertOnly {
		text += "; insert only, so it can diverge"
	}
	return text
}

func printColumns(out *printer, label string, columns []string) {
	if len(columns) > 0 {
		out.line("      %-9s %s", label, strings.Join(columns, ", "))
	}
}

func printStatements(out *printer, heading string, statements []string) {
	printHeading(out, heading, len(statements))
	for _, statement := range statements {
		out.block("    ", strings.TrimSuffix(strings.TrimSpace(statement), ";")+";")
	}
}
