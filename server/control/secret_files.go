package control

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tailrace/internal/spec"
)

const maxSecretFileBytes = 1 << 20

var fileReference = regexp.MustCompile(`\$\{file:([^}]*)\}`)

// secretFiles reads the files of one organization, and no others.
type secretFiles struct{ dataDir, organization string }

// expand fills in each ${file:PATH}. What a file holds is not expanded again.
func (s secretFiles) expand(connection spec.Connection) (spec.Connection, error) {
	fields := []*string{&connection.URL, &connection.User, &connection.Password}
	if connection.TLS != nil {
		connection.TLS = new(*connection.TLS)
		fields = append(fields, &connection.TLS.CA, &connection.TLS.Cert, &connection.TLS.Key)
	}
	if connection.SSH != nil {
		tunnel := new(*connection.SSH)
		connection.SSH = tunnel
		fields = append(fields, &tunnel.Host, &tunnel.User, &tunnel.HostKey, &tunnel.PrivateKey, &tunnel.Passphrase, &tunnel.Password)
	}
	var failures []error
	for _, field := range fields {
		*field = fileReference.ReplaceAllStringFunc(*field, func(reference string) string {
			text, err := s.read(fileReference.FindStringSubmatch(reference)[1])
			if err != nil {
				failures = append(failures, fmt.Errorf("cannot read %s under secrets/%s in the server's data directory: %w",
					reference, s.organization, withoutPath(err)))
			}
			return text
		})
	}
	return connection, errors.Join(failures...)
}

func (s secretFiles) read(path string) (string, error) {
	if s.dataDir == "" {
		return "", errors.New("the server has no data directory")
	}
	root, err := os.OpenRoot(filepath.Join(s.dataDir, "secrets", s.organization))
	if err != nil {
		return "", err
	}
	defer root.Close()
	path = "./" + strings.TrimLeft(path, "/")
	// Look first, since opening a named pipe would block.
	info, err := root.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSecretFileBytes {
		return "", errors.New("it is not a regular file of at most 1 MiB")
	}
	content, err := root.ReadFile(path)
	return strings.TrimRight(string(content), "\r\n"), err
}

// withoutPath keeps the server's own paths from a tenant.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
