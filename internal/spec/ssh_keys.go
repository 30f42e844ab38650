package spec

import (
	"crypto/x509"
	"errors"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

const howToGetHostKey = "paste the output of ssh-keyscan HOST, or the server's /etc/ssh/ssh_host_ed25519_key.pub"

// HostKeys reads lines of .pub files, of known_hosts or of ssh-keyscan's output. Its errors quote none of them.
func (s SSH) HostKeys() ([]ssh.PublicKey, error) {
	if strings.Contains(s.HostKey, "PRIVATE KEY") {
		return nil, errors.New("holds a private key, which would be shown to others; " + howToGetHostKey)
	}
	var keys []ssh.PublicKey
	for line := range strings.Lines(s.HostKey) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		// A host name before the key reads as an option. A marker such as @revoked would change the line's meaning.
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil || line[0] == '@' {
			return nil, errors.New("must be whole public keys, not fingerprints or authorities; " + howToGetHostKey)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, errors.New("is required, so that no other server can pose as this one; " + howToGetHostKey)
	}
	return keys, nil
}

// hostKeyText is sorted, since ssh-keyscan prints keys in the order in which they arrive.
func hostKeyText(keys []ssh.PublicKey) string {
	lines := make([]string, len(keys))
	for i, key := range keys {
		lines[i] = strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}

// Signer reads the private key.
func (s SSH) Signer() (ssh.Signer, error) {
	text := []byte(strings.TrimSpace(s.PrivateKey))
	signer, err := ssh.ParsePrivateKey(text)
	if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); encrypted {
		if s.Passphrase == "" {
			return nil, errors.New("is encrypted, so give its passphrase too")
		}
		signer, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(s.Passphrase))
	}
	switch {
	case errors.Is(err, x509.IncorrectPasswordError):
		return nil, errors.New("does not open with this passphrase")
	case err != nil:
		return nil, errors.New("must be a private key's text, from -----BEGIN on and with its line breaks, not a file name or a .pub file")
	}
	return signer, nil
}
