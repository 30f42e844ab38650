package spec

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"strings"
)

func (c Connection) tls() TLS {
	if c.TLS == nil {
		return TLS{}
	}
	return *c.TLS
}

// setTLS never writes through the old pointer, which copies of the connection share.
func (c *Connection) setTLS(t TLS) {
	c.TLS = nil
	if t != (TLS{}) {
		c.TLS = &t
	}
}

// validate accepts a certificate without its key, since an omitted key keeps the stored one.
func (t TLS) validate(found *FieldErrors) {
	certIsFine := checkCertificate(found, "tls.cert", t.Cert)
	checkCertificate(found, "tls.ca", t.CA)
	switch {
	case t.Key != "" && t.Cert == "":
		found.add("tls.cert", "is required with tls.key")
	case t.Key == "" || refersToFile(t.Key) || !certIsFine:
	case strings.Contains(t.Key, "ENCRYPTED"):
		found.add("tls.key", "is encrypted; decrypt it with: openssl pkey -in KEYFILE")
	default:
		if _, err := tls.X509KeyPair([]byte(t.Cert), []byte(t.Key)); err != nil {
			found.add("tls.key", "is not the PEM text of the private key that belongs to tls.cert")
		}
	}
}

// checkCertificate reports whether the text is known to hold a certificate.
func checkCertificate(found *FieldErrors, field, text string) bool {
	switch {
	case text == "" || refersToFile(text):
	case strings.Contains(text, "PRIVATE KEY"):
		found.add(field, "holds a private key, which would be shown to others; put that in tls.key only")
	case !x509.NewCertPool().AppendCertsFromPEM([]byte(text)):
		found.add(field, "must be PEM text, from -----BEGIN CERTIFICATE----- on and with its line breaks, not a file name")
	default:
		return true
	}
	return false
}

// inlineTLSFiles replaces the file names in the URL with the files' text. Other mistakes are left to Validate.
func (c *Connection) inlineTLSFiles(readFile func(string) ([]byte, error)) error {
	given, err := readSettings(c.URL)
	if err != nil || readFile == nil {
		return nil
	}
	t := c.tls()
	for _, option := range []struct {
		name string
		text *string
	}{{"sslrootcert", &t.CA}, {"sslcert", &t.Cert}, {"sslkey", &t.Key}} {
		if !given.namesFile(option.name) {
			continue
		}
		data, err := readFile(given[option.name])
		if err != nil {
			return fmt.Errorf("%s: %w", option.name, err)
		}
		if *option.text, err = agree(option.name, string(data), *option.text); err != nil {
			return err
		}
		delete(given, option.name)
		c.URL = given.keywordString()
	}
	c.setTLS(t)
	return nil
}
