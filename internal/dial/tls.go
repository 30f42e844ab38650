package dial

import (
	"crypto/tls"
	"crypto/x509"
	"errors"

	"tailrace/internal/spec"
)

// tlsConfigs follows libpq's sslmode. A nil config is an attempt without TLS.
func tlsConfigs(host, mode string, material *spec.TLS) ([]*tls.Config, error) {
	if mode == "disable" {
		return []*tls.Config{nil}, nil
	}
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12, NextProtos: []string{"postgresql"}}
	if material != nil {
		if err := addMaterial(config, *material); err != nil {
			return nil, err
		}
	}
	// Only verify-full checks the name. The other modes check the chain whenever an authority is given.
	config.InsecureSkipVerify = mode != "verify-full"
	if config.InsecureSkipVerify && config.RootCAs != nil {
		config.VerifyConnection = chainVerifier(config.RootCAs)
	}
	switch mode {
	case "allow":
		return []*tls.Config{nil, config}, nil
	case "", "prefer":
		return []*tls.Config{config, nil}, nil
	}
	return []*tls.Config{config}, nil
}

func addMaterial(config *tls.Config, material spec.TLS) error {
	if material.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(material.CA)) {
			return errors.New("tls.ca holds no PEM certificate")
		}
	}
	if material.Cert == "" && material.Key == "" {
		return nil
	}
	pair, err := tls.X509KeyPair([]byte(material.Cert), []byte(material.Key))
	if err != nil {
		return errors.New("tls.cert and tls.key must be a PEM certificate and its private key")
	}
	// Like libpq, offer the certificate even if the server does not list its issuer.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	return nil
}

func chainVerifier(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
}
