package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"tailrace/internal/spec"
)

// documentFlags names the files that apply and validate read.
type documentFlags struct {
	File []string `short:"f" required:"" sep:"none" placeholder:"FILE|DIR|-" help:"A file, a directory, or - for standard input. May be repeated."`
}

// loader gathers documents from several inputs, and every problem with them.
type loader struct {
	stdin     io.Reader
	documents []spec.Document
	places    map[string]string
	problems  []error
}

func (f documentFlags) load(stdin io.Reader) ([]spec.Document, error) {
	paths, err := listInputs(f.File)
	if err != nil {
		return nil, err
	}
	l := loader{stdin: stdin, places: map[string]string{}}
	for _, path := range paths {
		l.loadInput(path)
	}
	// With --prune, an empty input would delete everything.
	if len(l.problems) == 0 && len(l.documents) == 0 {
		return nil, fmt.Errorf("no documents in %s", showInput(strings.Join(f.File, ", ")))
	}
	return l.documents, errors.Join(l.problems...)
}

func (l *loader) loadInput(path string) {
	data, err := l.read(path)
	if err != nil {
		l.problems = append(l.problems, err)
		return
	}
	documents, err := spec.Parser{Expand: expandEnv, ReadFile: readerBeside(path)}.Parse(data)
	problems, _ := errors.AsType[spec.FieldErrors](err)
	for _, problem := range problems {
		where := place(path, problem.Line)
		problem.Line = 0
		l.problems = append(l.problems, fmt.Errorf("%s: %w", where, problem))
	}
	for _, document := range documents {
		label, where := labelOf(document.Kind(), document.Name()), place(path, document.Line)
		if first, repeated := l.places[label]; repeated {
			l.problems = append(l.problems, fmt.Errorf("%s: %s is already defined at %s", where, label, first))
		}
		l.places[label] = where
		l.documents = append(l.documents, document)
	}
}

func (l *loader) read(path string) ([]byte, error) {
	if path == stdinPath {
		return readLimited(l.stdin)
	}
	return readFile(path)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readLimited(file)
}

// readLimited reads one byte past the limit, so that the parser can refuse the input.
func readLimited(from io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(from, spec.MaxInputBytes+1))
}

func place(path string, line int) string {
	if line == 0 {
		return showInput(path)
	}
	return fmt.Sprintf("%s, line %d", showInput(path), line)
}

func showInput(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return path
}

func labelOf(kind, name string) string { return strings.ToLower(kind) + " " + name }
