package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"tailrace/test/testenv"
)

func TestProcessesThatStartAtOnceAllOpenTheStore(t *testing.T) {
	db := testenv.TargetDB(t)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			s, err := Open(t.Context(), db.URL, testKey)
			if err == nil {
				s.Close()
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, "f", db.Value(`SELECT dirty FROM schema_migrations`))
}

func TestOpenFinishesAMigrationThatWasKilled(t *testing.T) {
	db := testenv.TargetDB(t)
	db.Exec(`CREATE TABLE schema_migrations (version bigint PRIMARY KEY, dirty boolean NOT NULL);
		INSERT INTO schema_migrations VALUES (1, true)`)

	found, err := open(t, db, testKey).HasPeople(t.Context())
	require.NoError(t, err)
	assert.False(t, found)
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	f := newFixture(t)

	_, err := Open(t.Context(), f.db.URL, []byte("short"))
	require.ErrorContains(t, err, "at least 16")

	_, err = Open(t.Context(), "postgres://u:hunter2@host:port/db", testKey)
	require.ErrorContains(t, err, "URL is not valid")
	assert.NotContains(t, err.Error(), "hunter2")

	f.db.Exec(`UPDATE schema_migrations SET version = 9999`)
	_, err = Open(t.Context(), f.db.URL, testKey)
	require.ErrorContains(t, err, "newer Tailrace")
}

func TestSecretsAreSealed(t *testing.T) {
	f := newFixture(t)

	connection, err := f.Connection(t.Context(), f.admin.OrgID, "db")
	require.NoError(t, err)
	assert.Equal(t, connectionSpec("db", "hunter2-acme"), connection.Spec)
	assert.NotContains(t, f.db.Value(`SELECT redacted::text || encode(sealed, 'escape') FROM connections`), "hunter2")

	_, err = open(t, f.db, []byte("another key of enough bytes")).Connection(t.Context(), f.admin.OrgID, "db")
	require.ErrorIs(t, err, ErrWrongKey)
}

func TestSealedSecretsCannotMoveToAnotherConnection(t *testing.T) {
	f := newFixture(t)
	other := f.newOrganization("other")
	f.save(Changes{Connections: []ConnectionChange{{Spec: connectionSpec("second", "")}}})
	f.db.Exec(`UPDATE connections SET sealed = (SELECT sealed FROM connections WHERE org_id = $1 AND name = 'db')`, f.admin.OrgID)

	_, err := f.Connection(t.Context(), other.admin.OrgID, "db")
	require.ErrorContains(t, err, "copied from another connection")
	_, err = f.Connection(t.Context(), f.admin.OrgID, "second")
	require.ErrorContains(t, err, "copied from another connection")
}
