package control

import (
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxEmailBytes = 254

// isPlain reports whether the text can be stored, and shown on one line.
func isPlain(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func normalEmail(email string) (string, error) {
	email = strings.ToLower(strings.TrimSpace(email))
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || len(email) > maxEmailBytes {
		return "", invalid("that is not an email address, such as name@example.com")
	}
	return email, nil
}
