package spec

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// maxIdentifierBytes is where PostgreSQL would silently cut a name short.
const maxIdentifierBytes = 63

const namePartPattern = `\s*("(?:[^"]|"")+"|[^."]+?)\s*`

var (
	documentName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)
	tableName    = regexp.MustCompile(`^(?:` + namePartPattern + `\.)?` + namePartPattern + `$`)
)

// QualifiedName is how a table is shown everywhere. It is for people, not for SQL.
func QualifiedName(schema, table string) string {
	return showPart(schema) + "." + showPart(table)
}

// SplitName is the inverse of QualifiedName. Letter case is kept, and a bare name is in public.
func SplitName(name string) (schema, table string, err error) {
	parts := tableName.FindStringSubmatch(name)
	if parts == nil {
		return "", "", fmt.Errorf("%q is not a table name; write SCHEMA.TABLE, with double quotes around a part that holds a dot", name)
	}
	schema, table = "public", unquote(strings.TrimSpace(parts[2]))
	if parts[1] != "" {
		schema = unquote(strings.TrimSpace(parts[1]))
	}
	for _, part := range []string{schema, table} {
		if err := checkIdentifier(part); err != nil {
			return "", "", err
		}
	}
	return schema, table, nil
}

func showPart(name string) string {
	if strings.ContainsAny(name, `."`) || name != strings.TrimSpace(name) {
		return quote(name)
	}
	return name
}

func quote(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func unquote(part string) string {
	if !strings.HasPrefix(part, `"`) {
		return part
	}
	return strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
}

func checkIdentifier(name string) error {
	switch {
	case name == "":
		return errors.New("a name may not be empty")
	case len(name) > maxIdentifierBytes:
		return fmt.Errorf("%q is %d bytes long; PostgreSQL allows %d", name, len(name), maxIdentifierBytes)
	case strings.ContainsRune(name, 0):
		return fmt.Errorf("%q holds a NUL character, which PostgreSQL does not allow", name)
	}
	return nil
}

// checkDocumentName does not repeat a bad name: it may be a URL, pasted where a connection's name belongs.
func checkDocumentName(name string) error {
	switch {
	case name == "":
		return errors.New("is required")
	case !documentName.MatchString(name):
		return errors.New(`a name starts with a letter or digit, and holds only ASCII letters, digits, "-", "_" and "."`)
	case len(name) > maxIdentifierBytes:
		return fmt.Errorf("a name has at most %d characters", maxIdentifierBytes)
	}
	return nil
}
