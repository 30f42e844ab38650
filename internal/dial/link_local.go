package dial

import (
	"fmt"
	"net/netip"
	"slices"
)

// metadataServices hand out a cloud machine's credentials from outside the link-local ranges.
var metadataServices = []netip.Addr{
	netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("fd20:ce::254"), netip.MustParseAddr("100.100.100.200"),
}

// nat64 addresses lead to the IPv4 address in their last four bytes.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isLinkLocal(ip netip.Addr) bool {
	if ip = ip.Unmap().WithZone(""); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() || slices.Contains(metadataServices, ip)
}

func linkLocalRefusal(ip netip.Addr) *Refusal {
	return &Refusal{
		Cause: fmt.Sprintf("%s is a link-local or cloud metadata address, which a connection may not reach", ip),
		Fix:   "Use the database's ordinary address in the connection.",
	}
}
