package web

import (
	"strings"

	"tailrace/internal/spec"
)

// ConnectionEditor is a form for one connection. Its secrets are never rendered.
type ConnectionEditor struct {
	spec.ConnectionForm
	// Action is where the form is sent, and Submit the label of the button that saves.
	Action, Submit string
	// Saved is set if the connection exists, so that its name is fixed.
	Saved bool
	// HasSecrets is set if empty secrets keep those that the server holds.
	HasSecrets bool
}

// connectionLabels names each field by its name in the document.
var connectionLabels = map[string]string{
	"name": "Name", "url": "URL", "user": "User", "password": "Password",
	"sslmode": "TLS mode", "tls.ca": "Authority's certificate", "tls.cert": "Client certificate", "tls.key": "Client key",
	"ssh.host": "SSH server", "ssh.user": "SSH user", "ssh.host_key": "Host key",
	"ssh.private_key": "Private key", "ssh.passphrase": "Key's passphrase", "ssh.password": "SSH password",
}

var sslModes = []struct{ value, label string }{
	{"", "As the URL says, or else prefer"},
	{"verify-full", "verify-full: check the certificate and the host name"},
	{"verify-ca", "verify-ca: check the certificate only"},
	{"require", "require: always encrypt"},
	{"prefer", "prefer: encrypt if the server can"},
	{"allow", "allow: encrypt if the server insists"},
	{"disable", "disable: never encrypt"},
}

func connectionFieldID(field string) string {
	return "connection-" + strings.ReplaceAll(field, ".", "-")
}

// secretHint is the placeholder of a secret's field.
func (e ConnectionEditor) secretHint(stored bool, otherwise string) string {
	if e.HasSecrets && stored {
		return "Unchanged if left empty"
	}
	return otherwise
}
