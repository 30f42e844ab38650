package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const stdinPath = "-"

var (
	documentExtensions = []string{".yaml", ".yml", ".json"}
	envReference       = regexp.MustCompile(`\$?\$\{env:([^}]*)\}?`)
	envName            = regexp.MustCompile(`^\$\{env:[A-Za-z_]\w*\}$`)
)

// listInputs replaces each directory with the documents under it, and lists each file once.
func listInputs(arguments []string) ([]string, error) {
	var paths []string
	for _, argument := range arguments {
		found := []string{filepath.Clean(argument)}
		if info, err := os.Stat(argument); argument != stdinPath && err == nil && info.IsDir() {
			if found, err = listDirectory(argument); err != nil {
				return nil, err
			}
		}
		paths = append(paths, slices.DeleteFunc(found, func(path string) bool { return slices.Contains(paths, path) })...)
	}
	return paths, nil
}

// listDirectory skips hidden entries: .git, editors' files, and the second copy in a mounted ConfigMap.
func listDirectory(directory string) ([]string, error) {
	var paths []string
	err := fs.WalkDir(os.DirFS(directory), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", directory, err)
		}
		switch hidden := path != "." && strings.HasPrefix(entry.Name(), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains(documentExtensions, strings.ToLower(filepath.Ext(path))):
			paths = append(paths, filepath.Join(directory, path))
		}
		return nil
	})
	return paths, err
}

// readerBeside reads the files that a document names, relative to the document.
func readerBeside(document string) func(string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			home, err := os.UserHomeDir()
			if err != nil {
				return nil, err
			}
			path = filepath.Join(home, rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(document), path)
		}
		return readFile(path)
	}
}

// expandEnv fills in ${env:NAME}. $${env:NAME} stands for that text itself.
func expandEnv(value string) (string, error) {
	var failure error
	expanded := envReference.ReplaceAllStringFunc(value, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		if !envName.MatchString(reference) {
			failure = errors.New("write a variable as ${env:NAME}, with only letters, digits and _ in its name")
			return reference
		}
		name := envReference.FindStringSubmatch(reference)[1]
		text, isSet := os.LookupEnv(name)
		if !isSet {
			failure = fmt.Errorf("the environment variable %s is not set", name)
		}
		return text
	})
	return expanded, failure
}
