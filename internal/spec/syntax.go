package spec

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

var yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// commonSlips explain a syntax error better than the YAML library does.
var commonSlips = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile("(?m)^```"), "a Markdown code fence was copied along; remove the lines of ```"},
	{regexp.MustCompile(`(?m)^[ \t]*//`), "// does not start a comment in YAML or JSON; remove the line"},
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[\w-]`), "YAML does not allow tabs here; indent with spaces"},
}

func syntaxProblem(err error, text []byte) FieldError {
	parts := yamlError.FindStringSubmatch(err.Error())
	if parts == nil {
		return FieldError{Message: "not valid YAML or JSON"}
	}
	line, _ := strconv.Atoi(parts[1])
	for _, slip := range commonSlips {
		if at := slip.pattern.FindIndex(text); at != nil && lineAt(text, at[0]) <= line+1 {
			return FieldError{Line: lineAt(text, at[0]), Message: slip.message}
		}
	}
	switch cause := parts[2]; {
	case strings.HasPrefix(cause, "unknown anchor '"):
		// The library quotes the anchor, which may be a password that starts with *.
		anchor, _, _ := strings.Cut(strings.TrimPrefix(cause, "unknown anchor '"), "'")
		line = lineAt(text, max(0, bytes.Index(text, []byte("*"+anchor))))
		return FieldError{Line: line, Message: "YAML reads a value that starts with * as an alias; put it in quotes"}
	case strings.Contains(cause, "max depth"):
		return FieldError{Line: line, Message: errTooDeep.Error()}
	default:
		return FieldError{Line: max(line, 1), Message: "not valid YAML or JSON, here or just below: " + cause +
			"; check the indentation, and put quotes around a value that holds any of * : # @ % { } [ ]"}
	}
}
