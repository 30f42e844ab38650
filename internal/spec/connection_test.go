package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNormalizeTakesURLsAsPasted(t *testing.T) {
	const plain = "postgres://me@db:5432/shop"
	for _, c := range []struct{ typed, url, password string }{
		{"postgresql://me:pw@DB/shop", plain, "pw"},
		{" \u00a0'postgres://me@db:5432/shop/'\n", plain, ""},
		{`export DATABASE_URL="postgresql+psycopg2://me:pw@db/shop"`, plain, "pw"},
		{"psql 'postgres://me@db/shop?sslmode=require&channel_binding=require'", plain + "?channel_binding=require&sslmode=require", ""},
		{"postgres://me:p@ss/w#r?d=:1@db/shop", plain, "p@ss/w#r?d=:1"},
		{"postgres://me:100%@db/shop", plain, "100%"},
		{"postgres://me:a%40b+c@db/shop", plain, "a@b+c"},
		{"postgres://me:${file:db/pw}@db/shop", plain, "${file:db/pw}"},
		{"postgres://me@azure:pw@db/my%20shop", "postgres://me%40azure@db:5432/my%20shop", "pw"},
		{"postgres://me@db", "postgres://me@db:5432/me", ""},
		{"postgres://me@[0:0::1]:6432,b,[::2]/shop", "postgres://me@[::1]:6432,b:5432,[::2]:5432/shop", ""},
		{"postgres:///shop?host=db&user=me&application_name=x&connect_timeout=3", plain, ""},
		{"postgres://me@db/shop?ssl=true", plain + "?sslmode=require", ""},
		{"postgres://me@db/shop?sslrootcert=system", plain + "?sslmode=verify-full&sslrootcert=system", ""},
		{"jdbc:postgresql://db/shop?user=me&password=p@s+s&currentSchema=x&ssl=true", plain + "?sslmode=verify-full", "p@s s"},
		{"jdbc:postgresql://db/shop?user=me&ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory", plain + "?sslmode=require", ""},
		{"jdbc:postgresql://db/shop?user=me&targetServerType=primary&ssl=false", plain + "?target_session_attrs=primary", ""},
		{`host=db port = 5432 dbname=shop user=me password='a \'b' sslmode=DISABLE`, plain + "?sslmode=disable", "a 'b"},
		{"host=::1 user=me dbname=shop", "postgres://me@[::1]:5432/shop", ""},
	} {
		normal, err := Connection{URL: c.typed}.Normalize()
		require.NoError(t, err, c.typed)
		assert.Equal(t, Connection{Kind: KindConnection, URL: c.url, Password: c.password}, normal, c.typed)
		again, err := normal.Normalize()
		require.NoError(t, err)
		assert.Equal(t, normal, again)
	}
}

func TestBadURLsAreRefusedWithoutTheirPassword(t *testing.T) {
	for typed, cause := range map[string]string{
		"":                                       "is required",
		"me:hunter2@db/shop":                     "not a PostgreSQL URL",
		"mysql://me:hunter2@db/shop":             "mysql is not supported",
		"postgres://me:hunter2":                  "the port must be",
		"postgres://me:hunter2@db:99999/shop":    "the port must be",
		"postgres://me:hunter2@::1/shop":         "host name",
		"postgres://db/shop":                     "names no user",
		"postgres://me@db/shop&password=hunter2": "stray text",
		"postgres://me@db/shop password=hunter2": "stray text",
		"postgres://me:hunter2@/shop":            "Unix sockets",
		"postgres://me@%2Ftmp/shop":              "Unix sockets",
		"host=/tmp user=me":                      "Unix sockets",
		"service=prod":                           "service is not allowed",
		"host=db user=me passfile=/p":            "passfile is not allowed",
		"host=db user=me password=a hunter2":     "single quotes",
		"Host=db;Username=me;Password=hunter2":   "spaces between",
		"postgres://me@db/?password=a&hunter2":   "piece of the password",
		"postgres://me@db/?sslkey=/k":            "tls.key",
		"postgres://me@db/?sslrootcert=ca.pem":   "tls.ca",
		"postgres://me@db/?sslmod=require":       `nearest known option is "sslmode"`,
		"postgres://me@db/?sslmode=on":           "sslmode must be",
		"postgres://me@db/?sslmode=verify-ca":    "needs the authority",
		"postgres://me@db/?options=-c role=x":    `"options" is not supported`,
	} {
		c := Connection{Name: "c", URL: typed}
		err := c.Validate()
		require.ErrorContains(t, err, cause, typed)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Empty(t, c.Redacted().URL)
	}
	require.ErrorContains(t, Connection{Name: "c", URL: "postgres://a@db", User: "b"}.Validate(), "user is given twice")
	require.ErrorContains(t, Connection{Name: "c", URL: "postgres://a@db", TLS: &TLS{CA: "ca.pem"}}.Validate(), "not a file name")
}

func TestSecretsAreKeptOnlyForTheSameLogin(t *testing.T) {
	stored := Connection{
		Kind: KindConnection, Name: "c", URL: "postgres://me@db:5432/shop", Password: "pw",
		TLS: &TLS{Cert: "${file:cert}", Key: "${file:key}"},
	}
	shown := stored.Redacted()
	assert.Equal(t, Connection{Kind: KindConnection, Name: "c", URL: stored.URL, TLS: &TLS{Cert: "${file:cert}"}}, shown)

	shown.URL = "host=DB user=me dbname=shop"
	kept, err := shown.KeepSecrets(stored)
	require.NoError(t, err)
	assert.Equal(t, stored, kept)
	assert.Empty(t, shown.TLS.Key)

	for _, moved := range []string{"you@db/shop", "me@other/shop", "me@db:1/shop", "me@db,other/shop", "me@db/other", "me@db/shop?host=other"} {
		shown.URL = "postgres://" + moved
		_, err = shown.KeepSecrets(stored)
		require.ErrorContains(t, err, "give the password and tls.key again", moved)
	}
	given, err := Connection{Name: "c", URL: "postgres://me:new@other/shop"}.KeepSecrets(stored)
	require.NoError(t, err)
	assert.Equal(t, "new", given.Password)
}
