package control

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/spec"
)

func TestFileReferencesReadOnlyTheOrganizationsDirectory(t *testing.T) {
	dataDir := t.TempDir()
	for path, content := range map[string]string{"acme/db/password": "ours ${file:x}\n", "other/password": "theirs"} {
		path = filepath.Join(dataDir, "secrets", path)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	require.NoError(t, os.Symlink("../other/password", filepath.Join(dataDir, "secrets/acme/link")))
	files := secretFiles{dataDir: dataDir, organization: "acme"}

	given := spec.Connection{Password: "<${file:db/password}>", TLS: &spec.TLS{Key: "${file:/db/password}"}}
	expanded, err := files.expand(given)
	require.NoError(t, err)
	assert.Equal(t, spec.Connection{Password: "<ours ${file:x}>", TLS: &spec.TLS{Key: "ours ${file:x}"}}, expanded)
	assert.Equal(t, "${file:/db/password}", given.TLS.Key)

	for _, path := range []string{"../other/password", "/../other/password", "link", "db", "", "missing"} {
		_, err := files.expand(spec.Connection{Password: "${file:" + path + "}"})
		require.ErrorContains(t, err, "under secrets/acme", path)
		assert.NotContains(t, err.Error(), dataDir)
	}
}
