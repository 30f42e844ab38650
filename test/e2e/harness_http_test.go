package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// visitor is a person without JavaScript: it keeps cookies and follows redirects.
type visitor struct {
	t      *testing.T
	client *http.Client
}

func newVisitor(t *testing.T) visitor {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return visitor{t, &http.Client{Jar: jar}}
}

// Get returns the page that the address leads to.
func (v visitor) Get(address string) string { return v.send(http.MethodGet, address, nil) }

// Submit sends an email address and a password, and returns the page that follows.
func (v visitor) Submit(address, email, password string) string {
	return v.send(http.MethodPost, address, url.Values{"email": {email}, "password": {password}})
}

func (v visitor) send(method, address string, form url.Values) string {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, address, strings.NewReader(form.Encode()))
	require.NoError(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	return string(page)
}

// signedIn is text that only a member's pages have.
const signedIn = "Sign out"

// Printed waits for the server's current run to print a match, and returns the pattern's last group.
func (s *server) Printed(t *testing.T, pattern string) string {
	t.Helper()
	match, err := s.AwaitOutput(regexp.MustCompile(pattern))
	require.NoError(t, err)
	return match
}
