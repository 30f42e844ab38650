package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

func TestVerifyRaisesNoFalseAlarmUnderWrites(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(fmt.Sprintf(busyTables, testenv.Size(2_000, 1_000_000)))
	writer := startRepeating(t, j.Source, "SET synchronous_commit = off;"+busyWrites)
	j.Apply(`source: {keyless: full_identity}`)
	j.Wait()
	for range testenv.Size(5, 30) {
		writer.awaitMore()
		require.Contains(t, j.Run("verify"), "agree")
	}
	writer.stop()
	j.RequireMirrored("stock", "tally", "beat")
}

// requireDifferences runs verify, which has to exit with 1, and compares what it lists. A keyless row is listed by
// a hash, so only its kind is compared.
func (j *job) requireDifferences(want ...string) {
	j.t.Helper()
	ran := j.Try("verify", "-o", "json")
	require.Equal(j.t, 1, ran.ExitCode, ran.Output())
	var verification report.Verification
	require.NoError(j.t, json.Unmarshal([]byte(ran.Stdout), &verification))
	var got []string
	for _, table := range verification.Tables {
		require.Empty(j.t, table.Error)
		require.Equal(j.t, len(table.Differences) == 0, table.Equal, table.Name)
		for _, difference := range table.Differences {
			if strings.HasPrefix(difference.Key, "row ") {
				difference.Key = "row"
			}
			got = append(got, table.Name+" "+difference.Key+" "+difference.Kind)
		}
	}
	require.ElementsMatch(j.t, want, got)
}

func TestVerifyListsExactlyTheDamagedKeys(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`
		CREATE TABLE plain (id int PRIMARY KEY, n numeric, s text, hidden text); CREATE TABLE sound (id int PRIMARY KEY);
		CREATE TABLE paired (name text, n int, v int, PRIMARY KEY (name, n)); CREATE TABLE keyless (a int, j json);
		INSERT INTO plain SELECT g, 1.0, '', 'x' FROM generate_series(1, 5000) g; INSERT INTO sound VALUES (1);
		INSERT INTO paired SELECT name, n, n FROM unnest('{a,A,"b, c",é}'::text[]) name, generate_series(1, 2) n;
		INSERT INTO keyless VALUES (1, '{}'), (1, '{}'), (1, '{}'), (2, NULL), (3, '[]')`)
	j.Apply(`source: {keyless: full_identity, exclude_columns: [plain.hidden]}`)
	j.Wait()
	j.Run("verify")
	j.Target.Exec(`
		UPDATE plain SET n = 1.00 WHERE id = 7; UPDATE plain SET s = NULL WHERE id = 4999; DELETE FROM plain WHERE id = 1; INSERT INTO plain VALUES (0);
		UPDATE paired SET v = 3 - v WHERE name = 'A'; DELETE FROM paired WHERE (name, n) = ('b, c', 1); INSERT INTO paired VALUES ('É', 1, 1);
		DELETE FROM keyless WHERE ctid IN (SELECT ctid FROM keyless WHERE a = 1 LIMIT 2); INSERT INTO keyless VALUES (2, NULL)`)
	damage := []string{
		"public.plain (7) different", "public.plain (4999) different", "public.plain (1) missing", "public.plain (0) extra",
		"public.paired (A,1) different", "public.paired (A,2) different", `public.paired ("b, c",1) missing`, "public.paired (É,1) extra",
		"public.keyless row missing", "public.keyless row extra",
	}
	j.requireDifferences(damage...)
	require.Contains(t, j.Try("verify").Fails(t), "(1)  missing from the target")

	j.Run("pause")
	j.AwaitState(report.Paused)
	j.requireDifferences(damage...)
	j.Run("resume")
	j.Wait()

	j.Run("resync", "public.plain")
	j.requireDifferences(slices.DeleteFunc(damage, func(d string) bool { return strings.HasPrefix(d, "public.plain") })...)
	j.Run("resync")
	j.Run("verify")
	j.RequireMirrored("paired", "keyless")

	j.Target.Exec(`DELETE FROM plain`)
	require.Contains(t, j.Try("verify").Fails(t), "and more")
}
