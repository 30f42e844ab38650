package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

const (
	exclusions = `source:
		exclude_columns: [public.users.ssn, public.parted.ssn, hidden.users.ssn]
		exclude_tables: [public.vault, public.audit]`
	// The word SECRET stands for a value that has to stay in the source.
	secretTables = `
		CREATE TABLE users (id serial PRIMARY KEY, name text, ssn text, loud text GENERATED ALWAYS AS (upper(ssn)) STORED);
		CREATE TABLE notes (id serial PRIMARY KEY, body text);
		CREATE TABLE vault (id serial PRIMARY KEY, body text);
		CREATE TABLE parted (id int PRIMARY KEY, ssn text) PARTITION BY LIST (id);
		CREATE TABLE parted_1 (ssn text, id int NOT NULL); ALTER TABLE parted ATTACH PARTITION parted_1 DEFAULT;
		CREATE TABLE audit (id int PRIMARY KEY, body text) PARTITION BY LIST (id); CREATE TABLE audit_1 PARTITION OF audit DEFAULT;
		CREATE SCHEMA hidden; CREATE TABLE hidden.users (id int CONSTRAINT guest PRIMARY KEY, ssn text);
		INSERT INTO parted VALUES (1, 'SECRET'); INSERT INTO audit VALUES (1, 'SECRET'); INSERT INTO hidden.users VALUES (1, 'SECRET');
		INSERT INTO notes (body) VALUES ('open'); INSERT INTO vault (body) VALUES ('SECRET');` + addUser
	// addUser goes by position, which no rename changes.
	addUser     = `INSERT INTO users VALUES (DEFAULT, 'open', 'SECRET')`
	swapColumns = `ALTER TABLE users RENAME name TO x; ALTER TABLE users RENAME ssn TO name; ALTER TABLE users RENAME x TO ssn`
	swapTables  = `ALTER TABLE notes RENAME TO x; ALTER TABLE vault RENAME TO notes; ALTER TABLE x RENAME TO vault`
)

// exclusionTrials are changes to the source, each with a table that is then mirrored without some columns.
var exclusionTrials = map[string]struct {
	changes []string
	then    comparison
}{
	"writes": {
		[]string{addUser, `ALTER TABLE users REPLICA IDENTITY FULL`, `UPDATE users SET name = 'new'; UPDATE vault SET id = 9`},
		comparison{Table: "users", Without: []string{"ssn", "loud"}},
	},
	"a renamed column": {
		[]string{`ALTER TABLE users RENAME ssn TO code`, addUser},
		comparison{Table: "users", Without: []string{"code", "loud"}},
	},
	"columns that swap names and swap back": {
		[]string{swapColumns + ";" + addUser + ";" + swapColumns},
		comparison{Table: "users", Without: []string{"ssn", "loud"}},
	},
	"columns that swap names": {[]string{swapColumns, addUser}, comparison{Table: "notes"}},
	"a column that takes the name of an allowed one": {
		[]string{`ALTER TABLE users DROP name; ALTER TABLE users RENAME ssn TO name`, `INSERT INTO users VALUES (7, 'SECRET')`},
		comparison{Table: "notes"},
	},
	"a renamed table with an excluded column": {
		[]string{`ALTER TABLE users RENAME TO people`, `INSERT INTO people VALUES (7, 'open', 'SECRET')`},
		comparison{Table: "people", Without: []string{"ssn", "loud"}},
	},
	"a table that is renamed into the job": {
		[]string{`ALTER TABLE hidden.users RENAME TO guests; ALTER TABLE hidden.guests SET SCHEMA public`},
		comparison{Table: "guests", Without: []string{"ssn"}},
	},
	"tables that swap names": {
		[]string{swapTables, `INSERT INTO notes (body) VALUES ('SECRET')`},
		comparison{Table: "users", Without: []string{"ssn", "loud"}},
	},
	"detached partitions": {
		[]string{`ALTER TABLE parted DETACH PARTITION parted_1; ALTER TABLE audit DETACH PARTITION audit_1`},
		comparison{Table: "parted_1", Without: []string{"ssn"}},
	},
}

func TestWhatIsExcludedStaysOut(t *testing.T) {
	t.Parallel()
	store, secret := testenv.TargetDB(t), rand.Text()
	s := newServer(t, "--database-url", store.URL, "--log-level", "debug")
	requireClean := func(t *testing.T, place, text string) {
		t.Helper()
		require.NotContains(t, text, secret, "an excluded value is in the %s", place)
		require.NotContains(t, text, hex.EncodeToString([]byte(secret)), "an excluded value is in the %s, as bytes", place)
	}
	t.Cleanup(func() {
		requireClean(t, "log", s.Log())
		requireClean(t, "store", dump(store))
	})
	for name, trial := range exclusionTrials {
		for state, before := range map[string]func(*job){"running": (*job).Wait, "paused": (*job).pauseReading} {
			t.Run(name+" while "+state, func(t *testing.T) {
				t.Parallel()
				j := newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t))
				j.startMirror(strings.ReplaceAll(secretTables, "SECRET", secret), exclusions)
				defer j.Run("delete job")
				// A value that was there for only a moment would be overwritten, so the target refuses it.
				j.Target.Exec(`ALTER TABLE users ADD CHECK (name <> $1); ALTER TABLE notes ADD CHECK (body <> $1)`, secret)
				before(j)
				for _, change := range trial.changes {
					j.Source.Exec(strings.ReplaceAll(change, "SECRET", secret))
				}
				if state == "paused" {
					j.Run("resume")
				}
				j.Wait()
				j.Compare(trial.then)
				requireClean(t, "target", dump(j.Target))
				requireClean(t, "status", j.Run("status", "-o", "json"))
				assert.NotContains(t, j.targetTables(), "vault")
			})
		}
	}
}

func TestTheOwnersPublicationDoesNotLetInWhatIsExcluded(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Admin().Exec(`CREATE PUBLICATION pub FOR ALL TABLES`)
	j.startMirror(secretTables, exclusions, ownersPublication)
	j.Source.Exec(addUser + `; INSERT INTO vault (body) VALUES ('SECRET'); ALTER TABLE vault RENAME TO safe; UPDATE safe SET id = -id`)
	j.Wait()
	j.Compare(comparison{Table: "users", Without: []string{"ssn", "loud"}})
	assert.NotContains(t, dump(j.Target), "SECRET")
}

func TestLiftingAnExclusionBringsTheColumnIn(t *testing.T) {
	t.Parallel()
	j := newJob(t).startMirror(secretTables, exclusions)
	j.Source.Exec(`ALTER TABLE users RENAME ssn TO code`)
	j.Wait()
	j.Apply()
	j.RequireMirrored("users", "vault")
}

func TestExclusionsOutlastARestoreOfTheSourceFromADump(t *testing.T) {
	t.Parallel()
	const renames = `ALTER TABLE users RENAME ssn TO code; ALTER TABLE vault RENAME TO safe`
	j := newJob(t).startMirror(seededTable+secretTables, exclusions)
	j.Source.Exec(renames)
	j.Wait()
	j.pauseReading()
	admin := testenv.SourceDB(t).Admin()
	admin.Exec(`DROP DATABASE ` + j.Source.Name + ` WITH (FORCE)`)
	admin.Exec(`CREATE DATABASE ` + j.Source.Name + ` OWNER ` + j.Source.Role)
	renumbered := strings.NewReplacer("name text, ssn text", "ssn text, name text", "'open', 'SECRET'", "'SECRET', 'open'")
	j.Source.Exec(seededTable + renumbered.Replace(secretTables) + ";" + renames)
	j.Run("resume")
	assert.Contains(t, j.TryApply(exclusions).Fails(t), "resync the job")
	j.requireStopUntilResync("not the database")
	j.Compare(comparison{Table: "users", Without: []string{"code", "loud"}})
	assert.NotContains(t, dump(j.Target), "SECRET")
	j.Apply(exclusions)
}
