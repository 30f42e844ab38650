package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Certificate is PEM text, with what it takes to sign others.
type Certificate struct {
	Cert, Key string
	template  *x509.Certificate
	signer    *ecdsa.PrivateKey
}

// NewAuthority returns a self-signed certificate authority.
func NewAuthority(t testing.TB) Certificate {
	t.Helper()
	return Certificate{}.sign(t, &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
}

// Issue returns a certificate for a role or a host name.
func (c Certificate) Issue(t testing.TB, name string) Certificate {
	t.Helper()
	return c.sign(t, &x509.Certificate{Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}})
}

func (c Certificate) sign(t testing.TB, template *x509.Certificate) Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	if c.signer == nil {
		c.template, c.signer = template, key
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, c.template, key.Public(), c.signer)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	return Certificate{
		Cert:     string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		Key:      string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
		template: template, signer: key,
	}
}

// UseTLS restarts the cluster with a certificate for the host name. The rules go first in its pg_hba.conf.
func (c *Cluster) UseTLS(t testing.TB, authority Certificate, host, rules string) {
	t.Helper()
	data := filepath.Join(c.config.Dir, "cluster", "data")
	info, err := os.Stat(data)
	require.NoError(t, err)
	owner := info.Sys().(*syscall.Stat_t)
	own := authority.Issue(t, host)
	for name, text := range map[string]string{
		"server.crt": own.Cert, "server.key": own.Key, "root.crt": authority.Cert,
		"pg_hba.conf": rules + "\nhost all all all scram-sha-256\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(data, name), []byte(text), 0o600))
		require.NoError(t, os.Chown(filepath.Join(data, name), int(owner.Uid), int(owner.Gid)))
	}
	c.Restart(t, "ssl=on", "ssl_ca_file=root.crt")
}
