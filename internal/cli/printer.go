package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"tailrace/internal/report"
)

// printer is the only way to the terminal. Names and errors come from other people's databases, so it shows
// control characters as escapes. It keeps the first write error for the end of the command.
type printer struct {
	to  io.Writer
	err error
}

// escapeControls writes \uXXXX, which JSON and quoted YAML read back as the same character.
func escapeControls(text, keep string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(keep, r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func (p *printer) text(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.to, escapeControls(text, "\n\t"))
	}
}

// line prints exactly one line, whatever the arguments hold.
func (p *printer) line(format string, args ...any) {
	p.text(escapeControls(fmt.Sprintf(format, args...), "") + "\n")
}

// block prints text that may have several lines, aligned after the label. It prints nothing for no text.
func (p *printer) block(label, text string) {
	if text = strings.TrimSpace(text); text != "" {
		p.text(label + strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(label))) + "\n")
	}
}

func (p *printer) table(rows [][]string) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = escapeControls(cell, "")
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // A strings.Builder cannot fail.
	for line := range strings.Lines(aligned.String()) {
		p.text(strings.TrimRight(line, " \n") + "\n")
	}
}

func (p *printer) json(value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	p.text(text.String())
	return err
}

func (p *printer) failure(err error) {
	p.block("error: ", err.Error())
	if problem, ok := errors.AsType[*report.Problem](err); ok {
		p.block("  fix: ", problem.Fix)
	}
}

// formatFlag is for the commands whose answer a program may want to read.
type formatFlag struct {
	Output string `short:"o" enum:"text,json" default:"text" help:"Output format: text or json."`
}

func (f formatFlag) show(out *printer, value any, asText func()) error {
	if f.Output == "json" {
		return out.json(value)
	}
	asText()
	return nil
}
