package app

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEntranceFlags(t *testing.T) {
	public := Public{"https://tailrace.example/"}
	access, err := Entrance{Public: public, TrustedProxies: []string{"10.0.0.1", " fd00::/8"}, OIDCIssuer: "https://id.example", OIDCClientID: "c"}.access()
	require.NoError(t, err)
	assert.Equal(t, "https://tailrace.example/sign-in/oidc/callback", access.OIDC.RedirectURL)
	assert.Equal(t, []netip.Prefix{netip.MustParsePrefix("10.0.0.1/32"), netip.MustParsePrefix("fd00::/8")}, access.TrustedProxies)

	for cause, flags := range map[string]Entrance{
		"a scheme and a host": {Public: Public{"tailrace.example"}},
		"no path":             {Public: Public{"https://example.com/tailrace"}},
		"not an address":      {TrustedProxies: []string{"proxy"}},
		"needs all of":        {OIDCIssuer: "https://id.example", OIDCClientID: "c"},
		"an https:// URL":     {Public: public, OIDCIssuer: "http://id.example", OIDCClientID: "c"},
	} {
		_, err := flags.access()
		require.ErrorContains(t, err, cause)
	}
}
