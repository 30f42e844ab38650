package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

// dump is the text of every row of every table.
func dump(db *testenv.Database) string {
	var rows []string
	for _, table := range db.Rows(`SELECT relid::regclass FROM pg_stat_user_tables`) {
		rows = append(rows, db.Rows("SELECT t::text FROM "+table+" t")...)
	}
	return strings.Join(rows, "\n")
}

func TestNoSecretReachesTheLogOrTheStore(t *testing.T) {
	t.Parallel()
	store, key, rowValue := testenv.TargetDB(t), rand.Text(), rand.Text()
	s := prepareServer(t, "--database-url", store.URL, "--log-level", "debug")
	s.Env = append(s.Env, "TAILRACE_SECRET_KEY="+key)
	s.Start(t)
	j := newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t))
	j.Source.Exec(`CREATE TABLE notes (id serial PRIMARY KEY, body text); INSERT INTO notes (body) VALUES ($1)`, rowValue)
	applied := j.Apply()
	j.RequireMirrored("notes")

	// PostgreSQL's error for a refused row quotes the row.
	j.Target.Exec(`ALTER TABLE notes ADD CHECK (id = 1)`)
	j.Source.Exec(`INSERT INTO notes (body) VALUES ($1)`, rowValue)
	j.AwaitState(report.NeedsAttention)
	require.Contains(t, newVisitor(t).Submit(s.URL+"/sign-in", adminEmail, s.Password), signedIn)
	shown := applied + s.CLI(t, "get", "connections", "-o", "yaml").OK(t) + j.Run("status")
	s.Stop(t)

	stored := dump(store)
	require.Contains(t, stored, j.Name)
	secrets := map[string]string{
		"source password": j.Source.Password, "target password": j.Target.Password, "store password": store.Password,
		"person's password": s.Password, "token": s.Token, "secret key": key, "row value": rowValue,
	}
	for place, text := range map[string]string{"log": s.Log(), "store": stored, "command line's output": shown} {
		for name, secret := range secrets {
			assert.NotContains(t, text, secret, "the %s is in the %s", name, place)
			assert.NotContains(t, text, hex.EncodeToString([]byte(secret)), "the %s is in the %s, as bytes", name, place)
		}
	}
	assert.NoFileExists(t, filepath.Join(s.DataDir, "secret.key"))
}

func TestTheKeyFileIsPrivateAndWorksAsTheVariable(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--database-url", testenv.TargetDB(t).URL)
	j := startCounting(t, s)
	s.Stop(t)
	path := filepath.Join(s.DataDir, "secret.key")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	key, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.Remove(path))

	s.Env = []string{"TAILRACE_SECRET_KEY=" + rand.Text()}
	s.Start(t)
	j.AwaitStatus("the wrong key to be named", func(status report.Status) bool {
		return strings.Contains(status.Error, "different secret key")
	})
	s.Stop(t)

	s.Env = []string{"TAILRACE_SECRET_KEY=" + string(key)}
	s.Start(t)
	j.countOn()
	j.RequireMirrored("counted")
}
