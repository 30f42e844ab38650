package app

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"tailrace/server/control"
	"tailrace/server/sso"
)

// Public holds the flag that names the server to browsers.
type Public struct {
	PublicURL string `placeholder:"URL" help:"The address that browsers use, for links and OIDC: https://tailrace.example.com."`
}

func (p Public) origin() (string, error) {
	if p.PublicURL == "" {
		return "", nil
	}
	parsed, err := url.Parse(p.PublicURL)
	if err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" {
		if origin := parsed.Scheme + "://" + parsed.Host; strings.EqualFold(origin, strings.TrimSuffix(p.PublicURL, "/")) {
			return origin, nil
		}
	}
	return "", errors.New("--public-url must be a scheme and a host with no path, such as https://tailrace.example.com")
}

// Entrance holds the flags that say how people reach a server and sign in.
type Entrance struct {
	Public
	TrustedProxies []string `placeholder:"CIDR" help:"Reverse proxies whose X-Forwarded-For is believed, besides loopback."`
	OIDCIssuer     string   `name:"oidc-issuer" placeholder:"URL" help:"An OpenID Connect provider to sign in with. Its client secret is TAILRACE_OIDC_CLIENT_SECRET."`
	OIDCClientID   string   `name:"oidc-client-id" placeholder:"ID" help:"Tailrace's client ID at that provider."`
	OIDCName       string   `name:"oidc-name" default:"single sign-on" placeholder:"NAME" help:"What the sign-in button calls that provider."`
}

func (e Entrance) access() (access control.Access, err error) {
	if access.PublicURL, err = e.origin(); err != nil {
		return access, err
	}
	for _, proxy := range e.TrustedProxies {
		prefix, err := parseRange(strings.TrimSpace(proxy))
		if err != nil {
			return access, fmt.Errorf("--trusted-proxies: %q is not an address or a range such as 10.0.0.0/8", proxy)
		}
		access.TrustedProxies = append(access.TrustedProxies, prefix)
	}
	if e.OIDCIssuer != "" || e.OIDCClientID != "" {
		access.OIDC, err = e.provider(access.PublicURL)
	}
	return access, err
}

func parseRange(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Prefix(address.BitLen())
	}
	return netip.ParsePrefix(text)
}

func (e Entrance) provider(publicURL string) (*sso.Provider, error) {
	if e.OIDCIssuer == "" || e.OIDCClientID == "" || publicURL == "" {
		return nil, errors.New("OIDC needs all of --oidc-issuer, --oidc-client-id and --public-url")
	}
	if !isPrivateChannel(e.OIDCIssuer) {
		return nil, errors.New("--oidc-issuer must be an https:// URL, unless it is on loopback")
	}
	return &sso.Provider{
		Name: e.OIDCName, Issuer: e.OIDCIssuer, RedirectURL: publicURL + control.OIDCCallbackPath,
		ClientID: e.OIDCClientID, ClientSecret: strings.TrimSpace(os.Getenv("TAILRACE_OIDC_CLIENT_SECRET")),
	}, nil
}

func isPrivateChannel(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Scheme == "https" || parsed.Scheme == "http" && (ip.IsLoopback() || parsed.Hostname() == "localhost")
}
