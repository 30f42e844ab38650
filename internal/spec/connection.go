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
// secret to another address, through another tunnel, as another user or under weaker TLS, which would hand it to
// anyone who may edit the connection.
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
	if changed := c.divertedFrom(stored); len(kept) > 0 && changed != "" {
		return Connection{}, fmt.Errorf("the %s of connection %q changes, so give %s again", changed, c.Name, strings.Join(kept, " and "))
	}
	return c, c.Validate()
}

// divertedFrom names a change that could lead the stored secrets to someone else, if there is one.
func (c Connection) divertedFrom(stored Connection) string {
	now, errNow := c.Endpoint()
	before, errBefore := stored.Endpoint()
	switch {
	case !sameTunnel(c.SSH, stored.SSH):
		return "SSH tunnel"
	case errors.Join(errNow, errBefore) != nil, !slices.Equal(now.Hosts, before.Hosts), now.Database != before.Database, now.User != before.User:
		return "address or user"
	case !slices.Equal(strings.Fields(c.tls().CA), strings.Fields(stored.tls().CA)):
		return "tls.ca"
	}
	for _, option := range []string{"sslmode", "channel_binding"} {
		if now.strictness(option) < before.strictness(option) {
			return option
		}
	}
	return ""
}

// strictness relies on choiceOptions, which lists the values of these options from the laxest on.
func (e Endpoint) strictness(option string) int {
	return slices.Index(choiceOptions[option], cmp.Or(e.Options[option], "prefer"))
}

// agree returns the value of a setting that may be given both in the URL and beside it.
func agree(name, inURL, beside string) (string, error) {
	if inURL != "" && beside != "" && inURL != beside {
		return "", fmt.Errorf("the %s is given twice, and differently; keep one", name)
	}
	return cmp.Or(inURL, beside), nil
}
