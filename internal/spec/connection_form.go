package spec

import "strings"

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
