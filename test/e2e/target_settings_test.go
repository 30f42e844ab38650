package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
	"tailrace/test/testenv"
)

func TestRoleSettingsDoNotChangeValues(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	const values = `'2024-04-03', '2024-04-03 01:02+05', '-1 day -02:00', 0.1::float8 + 0.2, '\x00ff5c', '{NULL,"NULL"}', 'a <b/>', 'keyed'`
	j.Source.Exec(`
		CREATE TABLE keyed (id int, d date, ts timestamptz, i interval, f float8, b bytea, a text[], x xml, r regclass, PRIMARY KEY (id, d, ts, i, f, b));
		CREATE TABLE keyless (LIKE keyed); ALTER TABLE keyless DROP r;
		INSERT INTO keyed VALUES (1, ` + values + `), (2, ` + values + `);
		INSERT INTO keyless SELECT id, d, ts, i, f, b, a, x FROM keyed`)
	j.Source.Exec(`
		ALTER ROLE CURRENT_USER SET DateStyle = 'SQL, DMY'; ALTER ROLE CURRENT_USER SET extra_float_digits = 0;
		ALTER ROLE CURRENT_USER SET bytea_output = escape; ALTER ROLE CURRENT_USER SET TimeZone = 'Asia/Kolkata';
		ALTER ROLE CURRENT_USER SET IntervalStyle = sql_standard; ALTER ROLE CURRENT_USER SET client_encoding = LATIN1`)
	j.Target.Exec(`
		ALTER ROLE CURRENT_USER SET DateStyle = 'German, MDY'; ALTER ROLE CURRENT_USER SET extra_float_digits = -3;
		ALTER ROLE CURRENT_USER SET TimeZone = 'America/Lima'; ALTER ROLE CURRENT_USER SET IntervalStyle = iso_8601;
		ALTER ROLE CURRENT_USER SET array_nulls = off; ALTER ROLE CURRENT_USER SET xmloption = document;
		ALTER ROLE CURRENT_USER SET search_path = nowhere; ALTER ROLE CURRENT_USER SET standard_conforming_strings = off`)
	j.Apply(`source: {keyless: full_identity}`)
	j.RequireMirrored("keyed", "keyless")
	j.Source.Exec(`
		INSERT INTO keyed VALUES (3, ` + values + `); UPDATE keyed SET x = 'c' WHERE id = 1; DELETE FROM keyed WHERE id = 2;
		UPDATE keyless SET id = 3 WHERE id = 1`)
	j.RequireMirrored("keyed", "keyless")
	j.requireNeverRecopied()
	j.Run("verify")
}

func TestTextIsConvertedBetweenEncodings(t *testing.T) {
	t.Parallel()
	j := newJobOn(t, sharedServer(t), testenv.Source(t).SourceDB(t, "ENCODING LATIN1 LOCALE 'C'"), testenv.TargetDB(t))
	j.Source.Exec(`CREATE TABLE "café" ("clé" varchar(3) PRIMARY KEY, j jsonb); INSERT INTO "café" VALUES ('ééé', '"ñ"'), ('ß', NULL)`)
	j.Apply()
	j.RequireMirrored(`"café"`)
	j.Source.Exec(`INSERT INTO "café" VALUES ('ÿ', '"ü"'); UPDATE "café" SET j = '"å"' WHERE "clé" = 'ß'`)
	j.RequireMirrored(`"café"`)
	j.Run("verify")
}

func TestASourceWithoutAnEncodingIsRefused(t *testing.T) {
	t.Parallel()
	j := newJobOn(t, sharedServer(t), testenv.Source(t).SourceDB(t, "ENCODING SQL_ASCII LOCALE 'C'"), testenv.TargetDB(t))
	j.Source.Exec(`CREATE TABLE t (id int PRIMARY KEY, s text); INSERT INTO t VALUES (1, E'\xe9')`)
	require.Contains(t, j.TryApply().Fails(t), "SQL_ASCII")
}

func TestTextThatTheTargetCannotEncodeStopsItsTable(t *testing.T) {
	t.Parallel()
	j := newJobOn(t, sharedServer(t), testenv.SourceDB(t), testenv.Target(t).NewDB(t, "ENCODING LATIN1 LOCALE 'C'"))
	j.Source.Exec(`CREATE TABLE t (id int PRIMARY KEY, s text); INSERT INTO t VALUES (1, 'é')`)
	j.Apply()
	j.RequireMirrored("t")
	j.Source.Exec(`INSERT INTO t VALUES (2, '€')`)
	status := j.AwaitState(report.NeedsAttention)
	require.Contains(t, status.Error, "22P05")
	require.NotContains(t, status.Error, "0xe2")
	require.Equal(t, []string{"1|é"}, j.Target.Rows(`TABLE t`))
}
