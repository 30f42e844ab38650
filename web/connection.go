package web

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/crypto/ssh"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// The addresses of the list and of the empty form. No connection can be named "-".
const (
	ConnectionsPath   = "/connections"
	NewConnectionPath = "/connections/-/new"
)

// jobsInBrief is how many of a connection's jobs the list names.
const jobsInBrief = 3

// savedNotices confirm what the page before has just saved.
var savedNotices = map[string]string{"changes": "The changes are saved.", "password": "The new password is saved."}

// Connection is a connection as the dashboard shows it.
type Connection struct {
	report.ConnectionStatus
	Spec spec.Connection
}

// ConnectionPath is the address of a connection's page.
func ConnectionPath(name string) string { return ConnectionsPath + "/" + url.PathEscape(name) }

func (c Connection) path(action string) string { return ConnectionPath(c.Name) + "/" + action }

func (c Connection) failing() bool { return c.Check != nil && c.Check.Outcome == report.Fail }

// health gives an old success no colour, since it says little about now.
func (c Connection) health() (state, label string) {
	switch {
	case c.Check == nil:
		return "unknown", "Not tested"
	case c.failing():
		return "failing", "Failing"
	case c.Stale:
		return "unknown", "Last worked"
	}
	return "working", "Working"
}

// address is the URL without its scheme and options.
func (c Connection) address() string {
	address, _, _ := strings.Cut(strings.TrimPrefix(c.Spec.URL, "postgres://"), "?")
	if readable, err := url.PathUnescape(address); err == nil {
		return readable
	}
	return address
}

func (c Connection) tlsSummary() string {
	form := c.Spec.Form()
	var parts []string
	for _, mode := range sslModes {
		if mode.value == cmp.Or(form.SSLMode, "prefer") {
			parts = append(parts, mode.label)
		}
	}
	if form.TLS.CA != "" {
		parts = append(parts, "own authority")
	}
	if form.TLS.Cert != "" {
		parts = append(parts, "client certificate")
	}
	return strings.Join(parts, " · ")
}

func (c Connection) hostKeyFingerprints() (fingerprints []string) {
	keys, _ := c.Spec.SSH.HostKeys() // they were read when they were saved
	for _, key := range keys {
		fingerprints = append(fingerprints, key.Type()+" "+ssh.FingerprintSHA256(key))
	}
	return fingerprints
}

func (c Connection) maker() string { return cmp.Or(c.CreatedBy, "a deleted account") }
