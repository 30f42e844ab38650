package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSecretsAreNotKeptForWeakerTLS(t *testing.T) {
	connection := func(options, ca string) Connection {
		return Connection{Name: "c", URL: "postgres://me@db/shop?" + options, TLS: &TLS{CA: ca}}
	}
	const ours, theirs = "${file:ours}", "${file:theirs}"
	for _, c := range []struct {
		stored, given Connection
		refusedFor    string
	}{
		{connection("sslmode=verify-full", ours), connection("sslmode=verify-ca", ours), "sslmode"},
		{connection("sslmode=require", ""), connection("", ""), "sslmode"},
		{connection("", ""), connection("sslmode=disable", ""), "sslmode"},
		{connection("channel_binding=require", ""), connection("", ""), "channel_binding"},
		{connection("sslmode=verify-full", ""), connection("sslmode=verify-full", theirs), "tls.ca"},
		{connection("sslmode=require", ours), connection("sslmode=require", ""), "tls.ca"},
		{connection("", ours), connection("sslmode=verify-full", ours+"\r\n"), ""},
		{connection("sslmode=prefer", ""), connection("channel_binding=require", ""), ""},
	} {
		c.stored.Password = "pw"
		kept, err := c.given.KeepSecrets(c.stored)
		if c.refusedFor == "" {
			require.NoError(t, err)
			assert.Equal(t, "pw", kept.Password)
		} else {
			require.EqualError(t, err, "the "+c.refusedFor+` of connection "c" changes, so give the password again`)
		}
	}
}

func TestAnUnsavedFormIsShownWithoutItsSecrets(t *testing.T) {
	for typed, shown := range map[string]string{
		"postgres://db/shop":                     "postgres://db/shop",
		"postgres://me:hunter2@db/shop":          "postgres://me@db:5432/shop",
		"postgres://me:hunter2":                  "",
		"postgres://me@db/shop&password=hunter2": "",
	} {
		form := ConnectionForm{URL: typed, Password: "a", TLS: TLS{CA: "ca", Key: "b"}, SSH: SSH{Host: "h", PrivateKey: "c", Passphrase: "d", Password: "e"}}
		assert.Equal(t, ConnectionForm{URL: shown, TLS: TLS{CA: "ca"}, SSH: SSH{Host: "h"}}, form.Redacted())
	}
	misplaced := ConnectionForm{TLS: TLS{CA: "PRIVATE KEY", Cert: "PRIVATE KEY"}, SSH: SSH{HostKey: "PRIVATE KEY"}}
	assert.Zero(t, misplaced.Redacted())
}

func TestAnUnsavedFormKeepsSecretsForTheSameDestination(t *testing.T) {
	typed := ConnectionForm{URL: "postgres://me:pw@db/shop", TLS: TLS{Cert: "cert", Key: "key"}, SSH: SSH{Host: "h", Password: "ssh"}}
	resumed := typed.Redacted()
	resumed.Name = "named later"
	kept := resumed.KeepSecrets(typed)
	assert.Equal(t, []string{"pw", "key", "ssh"}, []string{kept.Password, kept.TLS.Key, kept.SSH.Password})

	resumed.URL = "postgres://me@elsewhere/shop"
	assert.Equal(t, resumed, resumed.KeepSecrets(typed))
}
