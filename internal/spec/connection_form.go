package spec

import (
	"cmp"
	"strings"
)

// ConnectionForm is a connection as a person fills it in, with the TLS mode beside the URL and no optional parts.
type ConnectionForm struct {
	Name, URL, User, Password string
	// SSLMode is empty if the URL decides.
	SSLMode string
	TLS     TLS
	SSH     SSH
}

// Form returns the connection for editing, without its secrets.
func (c Connection) Form() ConnectionForm {
	c = c.Redacted()
	form := ConnectionForm{Name: c.Name, TLS: c.tls()}
	if c.SSH != nil {
		form.SSH = *c.SSH
	}
	if endpoint, err := c.Endpoint(); err == nil {
		form.User, form.SSLMode = endpoint.User, endpoint.Options["sslmode"]
		delete(endpoint.Options, "sslmode")
		form.URL = strings.Replace(endpoint.url(), escape(endpoint.User)+"@", "", 1)
	}
	return form
}

// Connection returns the document that the form describes. Its error is FieldErrors.
func (f ConnectionForm) Connection() (Connection, error) {
	c := Connection{Kind: KindConnection, Name: strings.TrimSpace(f.Name), URL: f.URL, User: f.User, Password: f.Password}
	c.setTLS(f.TLS)
	if f.SSH != (SSH{}) {
		c.SSH = &f.SSH
	}
	var found FieldErrors
	if f.SSLMode != "" && refersToFile(f.URL) {
		found.add("sslmode", "cannot be added to a URL that reads a file; write sslmode in the URL")
	} else if given, err := readSettings(f.URL); err == nil && f.SSLMode != "" { // problems reports a bad URL
		given["sslmode"], err = agree("TLS mode", lowerWord(given["sslmode"]), f.SSLMode)
		found.check("sslmode", err)
		c.URL = given.keywordString()
	}
	return c, append(c.problems(), found...).orNil()
}

// Redacted returns what may be shown again of a form that is half filled in. A URL that cannot be read may hold a
// secret, and so may a field into which a key was pasted by mistake.
func (f ConnectionForm) Redacted() ConnectionForm {
	shown, readable := f.withPasswordApart()
	if !readable {
		shown.URL = ""
	}
	shown.Password, shown.TLS.Key, shown.SSH = "", "", *f.SSH.redacted()
	for _, text := range []*string{&shown.TLS.CA, &shown.TLS.Cert, &shown.SSH.HostKey} {
		if strings.Contains(*text, "PRIVATE KEY") {
			*text = ""
		}
	}
	return shown
}

// HasSecrets reports whether KeepSecrets could take anything from the form.
func (f ConnectionForm) HasSecrets() bool {
	f, _ = f.withPasswordApart()
	return f.Password != "" || f.TLS.Key != "" || f.SSH != *f.SSH.redacted()
}

// KeepSecrets fills in omitted secrets from an earlier state of the form, unless they would now go elsewhere.
func (f ConnectionForm) KeepSecrets(earlier ConnectionForm) ConnectionForm {
	now, _ := f.withPasswordApart()
	earlier, _ = earlier.withPasswordApart()
	if now.destination() != earlier.destination() {
		return f
	}
	if now.Password == "" {
		f.Password = earlier.Password
	}
	if f.TLS.Cert != "" {
		f.TLS.Key = cmp.Or(f.TLS.Key, earlier.TLS.Key)
	}
	if f.SSH.Host != "" {
		tunnel, _ := f.SSH.keepSecrets(earlier.SSH)
		f.SSH = *tunnel
	}
	return f
}

func (f ConnectionForm) destination() ConnectionForm {
	return ConnectionForm{URL: f.URL, User: f.User, SSLMode: f.SSLMode, TLS: TLS{CA: f.TLS.CA}, SSH: *f.SSH.redacted()}
}

// withPasswordApart moves the URL's password to its own field, if the URL can be read.
func (f ConnectionForm) withPasswordApart() (_ ConnectionForm, readable bool) {
	given, err := readSettings(f.URL)
	if err == nil {
		_, err = parseHosts(given["host"], given["port"])
	}
	if password := given["password"]; err == nil && password != "" {
		delete(given, "password")
		f.URL, f.Password = cmp.Or(Connection{URL: f.URL}.Redacted().URL, given.keywordString()), cmp.Or(f.Password, password)
	}
	return f, err == nil
}
