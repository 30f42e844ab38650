package control

import (
	"net/netip"

	"tailrace/server/sso"
)

// Access says how people reach the server and sign in. The zero value suits a server on loopback.
type Access struct {
	// PublicURL is the scheme and host that browsers use, with no slash at its end.
	PublicURL string
	// TrustedProxies may name the client in X-Forwarded-For, as loopback always may.
	TrustedProxies []netip.Prefix
	// OIDC is nil unless there is a provider.
	OIDC *sso.Provider
}

// PublicURL is empty unless the operator has set it. The links that use cases return are then only paths.
func (c *Control) PublicURL() string { return c.access.PublicURL }
