package dial

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/spec"
	"tailrace/test/testenv"
)

// transport returns how PostgreSQL says that the session arrived, or the error's text.
func transport(t *testing.T, c spec.Connection) (how string) {
	conn, err := open(t, &Dialer{}, c)
	if err != nil {
		return "failed: " + err.Error()
	}
	require.NoError(t, conn.QueryRow(t.Context(), `
		SELECT CASE WHEN client_dn IS NOT NULL THEN 'over mutual TLS' WHEN ssl THEN 'over TLS' ELSE 'over plain' END
		FROM pg_stat_ssl WHERE pid = pg_backend_pid()`).Scan(&how))
	return how
}

func inMode(url, mode string) string {
	return strings.Replace(url, "sslmode=disable", "sslmode="+mode, 1)
}

func TestEverySSLModeAgainstPostgreSQL(t *testing.T) {
	authority, stranger := testenv.NewAuthority(t), testenv.NewAuthority(t)
	cluster := testenv.NewCluster(t)
	anyone := cluster.NewDB(t)
	encrypted, certified := anyone.NewRole(""), anyone.NewRole("")
	cluster.UseTLS(t, authority, "localhost",
		fmt.Sprintf("hostnossl all %s,%s all reject\nhostssl all %[2]s all cert", encrypted.Role, certified.Role))

	byName := strings.NewReplacer("127.0.0.1", "localhost").Replace
	withoutTLS, withoutPassword := testenv.TargetDB(t).URL, strings.Replace(byName(certified.URL), ":"+certified.Password, "", 1)
	trusted, untrusted := &spec.TLS{CA: authority.Cert}, &spec.TLS{CA: stranger.Cert}
	client, forged := authority.Issue(t, certified.Role), stranger.Issue(t, certified.Role)
	for i, c := range []struct {
		url, mode string
		material  *spec.TLS
		want      string
	}{
		{anyone.URL, "disable", nil, "over plain"},
		{encrypted.URL, "disable", nil, "pg_hba.conf rejects"},
		{anyone.URL, "allow", nil, "over plain"},
		{encrypted.URL, "allow", nil, "over TLS"},
		{anyone.URL, "", nil, "over TLS"},
		{anyone.URL, "prefer", nil, "over TLS"},
		{withoutTLS, "prefer", nil, "over plain"},
		{anyone.URL, "require", nil, "over TLS"},
		{anyone.URL, "require&channel_binding=require", nil, "over TLS"},
		{withoutTLS, "require", nil, "refused TLS"},
		{anyone.URL, "require", untrusted, "unknown authority"},
		{anyone.URL, "verify-ca", trusted, "over TLS"},
		{anyone.URL, "verify-ca", untrusted, "unknown authority"},
		{byName(anyone.URL), "verify-full", trusted, "over TLS"},
		{anyone.URL, "verify-full", trusted, "IP SANs"},
		{byName(anyone.URL), "verify-full", untrusted, "unknown authority"},
		{byName(anyone.URL), "verify-full", nil, "unknown authority"},
		{withoutPassword, "verify-full", &spec.TLS{CA: authority.Cert, Cert: client.Cert, Key: client.Key}, "over mutual TLS"},
		{withoutPassword, "prefer", &spec.TLS{Cert: client.Cert, Key: client.Key}, "over mutual TLS"},
		{withoutPassword, "verify-full", trusted, "requires a valid client certificate"},
		{withoutPassword, "require", &spec.TLS{Cert: forged.Cert, Key: forged.Key}, "failed: "},
	} {
		assert.Contains(t, transport(t, spec.Connection{URL: inMode(c.url, c.mode), TLS: c.material}), c.want, "case %d, %s", i, c.mode)
	}

	cluster.UseTLS(t, authority, testenv.BehindSSH, "")
	tunnelled := through(testenv.NewSSHServer(t), inMode(anyone.URL, "verify-full"))
	tunnelled.TLS = trusted
	assert.Equal(t, "over TLS", transport(t, tunnelled), "the name to verify is the database's, not the SSH server's")
}
