package spec

import (
	"cmp"
	"errors"
	"net"
	"strconv"
	"strings"
)

const defaultSSHPort = "22"

// SSH is a server through which the database is reached. The URL's host is looked up and dialled from there.
type SSH struct {
	// Host is HOST or HOST:PORT.
	Host string `json:"host"`
	User string `json:"user"`
	// HostKey holds the server's public keys, one a line. No other key is accepted.
	HostKey    string `json:"host_key"`
	PrivateKey string `json:"private_key,omitempty"`
	Passphrase string `json:"passphrase,omitempty"`
	Password   string `json:"password,omitempty"`
}

// Address is the server's host and port.
func (s SSH) Address() (string, error) {
	text := strings.TrimPrefix(trimPasted(s.Host), "ssh://")
	if text == "" {
		return "", errors.New("is required")
	}
	name, port := splitAddresses(text)
	host, err := parseHost(strings.Trim(name, "[]"), cmp.Or(port, defaultSSHPort))
	if err != nil {
		return "", errors.New("must be HOST or HOST:PORT, without the user and with an IPv6 address in [brackets]")
	}
	return net.JoinHostPort(host.Name, strconv.Itoa(int(host.Port))), nil
}

// validate accepts a tunnel without secrets, since omitted ones keep the stored ones.
func (s SSH) validate(found *FieldErrors) {
	if _, err := s.Address(); !refersToFile(s.Host) {
		found.check("ssh.host", err)
	}
	if strings.TrimSpace(s.User) == "" {
		found.add("ssh.user", "is required")
	}
	if _, err := s.HostKeys(); !refersToFile(s.HostKey) {
		found.check("ssh.host_key", err)
	}
	if s.PrivateKey == "" && s.Passphrase != "" {
		found.add("ssh.private_key", "is required with ssh.passphrase")
	} else if s.PrivateKey != "" && !refersToFile(s.PrivateKey+s.Passphrase) {
		_, err := s.Signer()
		found.check("ssh.private_key", err)
	}
}

// normal makes equal tunnels compare equal. What cannot be read is left for validate.
func (s *SSH) normal() *SSH {
	if s == nil {
		return nil
	}
	normal := *s
	normal.User = strings.TrimSpace(s.User)
	if address, err := s.Address(); err == nil {
		normal.Host = address
	}
	if keys, err := s.HostKeys(); err == nil {
		normal.HostKey = hostKeyText(keys)
	}
	return &normal
}

func (s *SSH) redacted() *SSH {
	if s == nil {
		return nil
	}
	return &SSH{Host: s.Host, User: s.User, HostKey: s.HostKey}
}

// keepSecrets keeps the stored secrets only if none is given, so that a key can replace a password.
func (s *SSH) keepSecrets(stored SSH) (tunnel *SSH, kept []string) {
	if *s != *s.redacted() {
		return s, nil
	}
	tunnel = s.redacted()
	tunnel.PrivateKey, tunnel.Passphrase, tunnel.Password = stored.PrivateKey, stored.Passphrase, stored.Password
	if stored.PrivateKey != "" {
		kept = append(kept, "ssh.private_key")
	}
	if stored.Password != "" {
		kept = append(kept, "ssh.password")
	}
	return tunnel, kept
}

func sameTunnel(a, b *SSH) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a.normal().redacted() == *b.normal().redacted()
}
