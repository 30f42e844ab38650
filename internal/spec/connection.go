package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Validate makes the checks that need no database. Its error is FieldErrors.
func (c Connection) Validate() error { return c.problems().orNil() }

func (c Connection) problems() FieldErrors {
	var found FieldErrors
	found.check("kind", choices{supported: []string{KindConnection}}.check(c.Kind))
	found.check("name", checkDocumentName(c.Name))
	if _, err := c.Endpoint(); !refersToFile(c.URL) {
		found.check("url", err)
	}
	if strings.ContainsRune(c.Password, 0) {
		found.add("password", "holds a NUL character, which PostgreSQL does not allow")
	}
	c.tls().validate(&found)
	if c.SSH != nil {
		c.SSH.validate(&found)
	}
	return found
}

// refersToFile reports whether the value can be checked only after the server has filled it in.
func refersToFile(value string) bool { return strings.Contains(value, "${file:") }

// Normalize returns the connection with a canonical URL, which holds the user and no secret.
func (c Connection) Normalize() (Connection, error) {
	endpoint, err := c.Endpoint()
	if err != nil {
		return Connection{}, FieldErrors{{Field: "url", Message: err.Error()}}
	}
	c.Kind, c.URL, c.User, c.Password = KindConnection, endpoint.url(), "", endpoint.Password
	c.setTLS(c.tls())
	c.SSH = c.SSH.normal()
	return c, nil
}

// Redacted returns the connection without its secrets. A URL that cannot be read may hold one, so it goes too.
func (c Connection) Redacted() Connection {
	if normal, err := c.Normalize(); err == nil {
		c = normal
	} else {
		c.URL = ""
	}
	c.Password = ""
	c.setTLS(TLS{CA: c.tls().CA, Cert: c.tls().Cert})
	c.SSH = c.SSH.redacted()
	return c
}

// KeepSecrets normalizes the connection and fills in the secrets that it omits. It refuses to send a stored
// secret to another address, through another tunnel or as another user, which would hand it to anyone who may
// edit the connection.
func (c Connection) KeepSecrets(stored Connection) (Connection, error) {
	c, err := c.Normalize()
	if err != nil {
		return Connection{}, err
	}
	var kept []string
	if c.Password == "" && stored.Password != "" {
		c.Password, kept = stored.Password, append(kept, "the password")
	}
	if t := c.tls(); t.Cert != "" && t.Key == "" && stored.tls().Key != "" {
		t.Key, kept = stored.tls().Key, append(kept, "tls.key")
		c.setTLS(t)
	}
	if c.SSH != nil && stored.SSH != nil {
		var keptSSH []string
		c.SSH, keptSSH = c.SSH.keepSecrets(*stored.SSH)
		kept = append(kept, keptSSH...)
	}
	if len(kept) > 0 && !c.hasLoginOf(stored) {
		changed := "address or user"
		if !sameTunnel(c.SSH, stored.SSH) {
			changed = "SSH tunnel"
		}
		return Connection{}, fmt.Errorf("the %s of connection %q changes, so give %s again", changed, c.Name, strings.Join(kept, " and "))
	}
	return c, c.Validate()
}

func (c Connection) hasLoginOf(other Connection) bool {
	a, errA := c.Endpoint()
	b, errB := other.Endpoint()
	return errors.Join(errA, errB) == nil && sameTunnel(c.SSH, other.SSH) &&
		slices.Equal(a.Hosts, b.Hosts) && a.Database == b.Database && a.User == b.User
}

// agree returns the value of a setting that may be given both in the URL and beside it.
func agree(name, inURL, beside string) (string, error) {
	if inURL != "" && beside != "" && inURL != beside {
		return "", fmt.Errorf("the %s is given twice, and differently; keep one", name)
	}
	return cmp.Or(inURL, beside), nil
}
