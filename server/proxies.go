package server

import (
	"net"
	"net/netip"

	"github.com/labstack/echo/v4"
)

// clientAddress believes X-Forwarded-For only from loopback and the given proxies. Trusting every private address
// would let a client on a private network name a new address for each guess at a password.
func clientAddress(proxies []netip.Prefix) echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		address := proxy.Masked().Addr()
		trust = append(trust, echo.TrustIPRange(&net.IPNet{IP: address.AsSlice(), Mask: net.CIDRMask(proxy.Bits(), address.BitLen())}))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}
