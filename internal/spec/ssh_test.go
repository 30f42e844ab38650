package spec

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

func sshKeyPair(t *testing.T) (public, private string, key ed25519.PrivateKey) {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey()))), string(pem.EncodeToMemory(block)), key
}

func tunnelled(t *testing.T) Connection {
	public, private, _ := sshKeyPair(t)
	return Connection{
		Kind: KindConnection, Name: "c", URL: "postgres://me@db:5432/shop?sslmode=require", Password: "hunter2",
		SSH: &SSH{Host: "bastion:22", User: "tunnel", HostKey: public, PrivateKey: private, Password: "hunter3"},
	}
}

func withTunnel(c Connection, change func(*SSH)) Connection {
	c.SSH = new(*c.SSH)
	change(c.SSH)
	return c
}

func TestMistakesInATunnelAreNamed(t *testing.T) {
	good := tunnelled(t)
	_, _, key := sshKeyPair(t)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("sesame"))
	require.NoError(t, err)
	locked := string(pem.EncodeToMemory(block))
	for want, change := range map[string]func(*SSH){
		"ssh.host: is required":                   func(s *SSH) { s.Host = "" },
		"ssh.host: must be HOST or HOST:PORT":     func(s *SSH) { s.Host = "me@bastion" },
		"ssh.user: is required":                   func(s *SSH) { s.User = " " },
		"ssh.host_key: is required":               func(s *SSH) { s.HostKey = "# bastion:22 SSH-2.0" },
		"ssh.host_key: holds a private key":       func(s *SSH) { s.HostKey = s.PrivateKey },
		"not fingerprints":                        func(s *SSH) { s.HostKey = "SHA256:abc" },
		"ssh.host_key: must be whole public keys": func(s *SSH) { s.HostKey = "@revoked " + s.HostKey },
		"not a file name":                         func(s *SSH) { s.PrivateKey = "~/.ssh/id_ed25519" },
		"give its passphrase":                     func(s *SSH) { s.PrivateKey = locked },
		"does not open with this passphrase":      func(s *SSH) { s.PrivateKey, s.Passphrase = locked, "wrong" },
		"is required with ssh.passphrase":         func(s *SSH) { s.PrivateKey, s.Passphrase = "", "sesame" },
	} {
		require.ErrorContains(t, withTunnel(good, change).Validate(), want)
	}
	require.NoError(t, withTunnel(good, func(s *SSH) { s.PrivateKey, s.Passphrase = locked, "sesame" }).Validate())
}

func TestATunnelsSecretsStayWithItsRoute(t *testing.T) {
	stored := tunnelled(t)
	shown := stored.Redacted()
	text, err := Marshal(shown)
	require.NoError(t, err)
	assert.NotRegexp(t, "hunter|PRIVATE", string(text))

	kept, err := withTunnel(shown, func(s *SSH) {
		s.Host, s.HostKey = "Bastion", "# bastion:22 SSH-2.0\n[bastion]:22 "+s.HostKey+" root@bastion\r\n"
	}).KeepSecrets(stored)
	require.NoError(t, err)
	assert.Equal(t, stored, kept, "another spelling is the same tunnel")

	otherKey, _, _ := sshKeyPair(t)
	elsewhere, direct := shown, shown
	elsewhere.URL, direct.SSH = "postgres://me@other/shop", nil
	for _, moved := range []Connection{
		withTunnel(shown, func(s *SSH) { s.Host = "bastion:2222" }), withTunnel(shown, func(s *SSH) { s.User = "root" }),
		withTunnel(shown, func(s *SSH) { s.HostKey += "\n" + otherKey }), elsewhere,
	} {
		_, err = moved.KeepSecrets(stored)
		require.ErrorContains(t, err, "give the password and ssh.private_key and ssh.password again")
	}
	_, err = direct.KeepSecrets(stored)
	require.ErrorContains(t, err, `the SSH tunnel of connection "c" changes, so give the password again`)
	direct.Password = "hunter2"
	_, err = withTunnel(shown, func(s *SSH) { s.Password = "mine" }).KeepSecrets(direct)
	require.ErrorContains(t, err, "give the password again", "a new tunnel could listen in")
}

func TestAFormLeftAloneChangesNothing(t *testing.T) {
	stored := tunnelled(t)
	form := stored.Form()
	assert.Equal(t, []string{"postgres://db:5432/shop", "me", "require"}, []string{form.URL, form.User, form.SSLMode})
	sent, err := form.Connection()
	require.NoError(t, err)
	kept, err := sent.KeepSecrets(stored)
	require.NoError(t, err)
	assert.Equal(t, stored, kept)

	for _, form.URL = range []string{"postgres://db/shop?sslmode=verify-full", "${file:url}"} {
		_, err = form.Connection()
		require.ErrorContains(t, err, "sslmode: ", "neither mode may quietly win")
	}
}
