package spec

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const defaultPort = "5432"

var hostName = regexp.MustCompile(`^\w[\w.-]{0,252}$`)

// Endpoint is what a connection's URL, user and password say, taken apart.
type Endpoint struct {
	Hosts                    []Host
	Database, User, Password string
	// Options holds those of libpq's options that Tailrace honours, under libpq's names.
	Options map[string]string
}

// Host is one TCP address to try.
type Host struct {
	Name string
	Port uint16
}

// Endpoint reads the connection's URL. Its errors quote no part of it that could be a password.
func (c Connection) Endpoint() (Endpoint, error) {
	given, err := readSettings(c.URL)
	if err != nil {
		return Endpoint{}, err
	}
	var e Endpoint
	if e.Hosts, err = parseHosts(given["host"], given["port"]); err != nil {
		return Endpoint{}, err
	}
	if e.User, err = agree("user", given["user"], strings.TrimSpace(c.User)); err != nil {
		return Endpoint{}, err
	}
	if e.Password, err = agree("password", given["password"], c.Password); err != nil {
		return Endpoint{}, err
	}
	if e.Options, err = given.honouredOptions(c.tls()); err != nil {
		return Endpoint{}, err
	}
	e.Database = cmp.Or(given["dbname"], e.User)
	return e, e.checkLogin()
}

func (e Endpoint) checkLogin() error {
	switch {
	case e.User == "":
		return errors.New("names no user; write postgres://USER@HOST/DATABASE, or set user")
	case strings.ContainsRune(e.User+e.Database+e.Password, 0):
		return errors.New("the user, password or database holds a NUL character, which PostgreSQL does not allow")
	case len(e.User) > maxIdentifierBytes || len(e.Database) > maxIdentifierBytes:
		return fmt.Errorf("the user or database name is longer than the %d bytes that PostgreSQL allows", maxIdentifierBytes)
	}
	return nil
}

// parseHosts takes libpq's two lists: hosts, and one port for all or one for each.
func parseHosts(hostList, portList string) ([]Host, error) {
	names, ports := strings.Split(hostList, ","), strings.Split(portList, ",")
	if len(ports) != 1 && len(ports) != len(names) {
		return nil, errors.New("needs one port for all hosts, or one for each")
	}
	hosts := make([]Host, len(names))
	for i, name := range names {
		var err error
		if hosts[i], err = parseHost(strings.Trim(name, "[] "), strings.TrimSpace(ports[i%len(ports)])); err != nil {
			return nil, err
		}
	}
	return hosts, nil
}

func parseHost(name, port string) (Host, error) {
	number, err := strconv.ParseUint(cmp.Or(port, defaultPort), 10, 16)
	if name == "" || strings.IndexAny(name, "/@") == 0 {
		return Host{}, errors.New("needs a host name or IP address; Unix sockets are not allowed")
	}
	if err != nil || number == 0 {
		return Host{}, errors.New("the port must be a number from 1 to 65535; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with an IPv6 address in [brackets]")
	}
	if ip, err := netip.ParseAddr(name); err == nil && ip.Zone() == "" {
		return Host{ip.String(), uint16(number)}, nil
	}
	if !hostName.MatchString(name) {
		return Host{}, errors.New("the host is neither a host name nor an IP address")
	}
	return Host{strings.ToLower(name), uint16(number)}, nil
}

func (e Endpoint) url() string {
	addresses := make([]string, len(e.Hosts))
	for i, host := range e.Hosts {
		addresses[i] = net.JoinHostPort(host.Name, strconv.Itoa(int(host.Port)))
	}
	query := url.Values{}
	for name, value := range e.Options {
		query.Set(name, value)
	}
	text := fmt.Sprintf("postgres://%s@%s/%s?%s", escape(e.User), strings.Join(addresses, ","), escape(e.Database), query.Encode())
	return strings.TrimSuffix(text, "?")
}

// escape leaves no delimiter at all, where url.PathEscape would leave @ and =.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
