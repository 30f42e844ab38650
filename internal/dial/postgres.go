package dial

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tailrace/internal/spec"
)

// neutralSettings overrides every setting that pgx would take from the environment or the home directory, and
// could fail on. The address, login and TLS are placeholders, replaced once pgx has made the config.
var neutralSettings = map[string]string{
	"host": "placeholder", "port": "5432", "dbname": "placeholder", "user": "placeholder", "password": "placeholder",
	"connect_timeout": "0", "target_session_attrs": "any", "channel_binding": "prefer", "require_auth": "",
	"min_protocol_version": "3.0", "max_protocol_version": "3.0",
	"sslmode": "disable", "sslrootcert": "", "sslcert": "", "sslkey": "", "sslcertmode": "allow", "sslnegotiation": "postgres",
}

// Postgres returns a new config that comes from the document alone. It sets no run-time parameters.
func (d *Dialer) Postgres(c spec.Connection) (*pgx.ConnConfig, error) {
	config, err := d.postgres(c)
	if err != nil {
		return nil, fmt.Errorf("connection %q: %w", c.Name, err)
	}
	return config, nil
}

func (d *Dialer) postgres(c spec.Connection) (*pgx.ConnConfig, error) {
	endpoint, err := c.Endpoint()
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	attempts, err := attemptsFor(endpoint, c.TLS)
	if err != nil {
		return nil, err
	}
	config, err := blankConfig(endpoint.Options)
	if err != nil {
		return nil, err
	}
	config.Host, config.Port, config.TLSConfig = attempts[0].Host, attempts[0].Port, attempts[0].TLSConfig
	config.Fallbacks = attempts[1:]
	config.Database, config.User, config.Password = endpoint.Database, endpoint.User, endpoint.Password
	config.RuntimeParams = map[string]string{}
	config.ConnectTimeout = connectTimeout
	config.DialFunc = d.netDialer(endpoint.Database).DialContext
	if d.Store.Marker != "" {
		config.AfterConnect = d.Store.refuseSession
	}
	if c.SSH != nil {
		through, err := newTunnel(*c.SSH, config.DialFunc)
		if err != nil {
			return nil, err
		}
		config.DialFunc, config.LookupFunc = through.dial, leaveUnresolved
	}
	return config, nil
}

// attemptsFor lists each host with each TLS setting, in the order in which libpq would try them.
func attemptsFor(endpoint spec.Endpoint, material *spec.TLS) ([]*pgconn.FallbackConfig, error) {
	var attempts []*pgconn.FallbackConfig
	for _, host := range endpoint.Hosts {
		configs, err := tlsConfigs(host.Name, endpoint.Options["sslmode"], material)
		if err != nil {
			return nil, err
		}
		for _, config := range configs {
			attempts = append(attempts, &pgconn.FallbackConfig{Host: host.Name, Port: host.Port, TLSConfig: config})
		}
	}
	return attempts, nil
}

// blankConfig has to call pgx.ParseConfig, since pgx refuses a config that was made in any other way.
func blankConfig(options map[string]string) (config *pgx.ConnConfig, err error) {
	settings := maps.Clone(neutralSettings)
	for _, name := range []string{"target_session_attrs", "channel_binding", "sslnegotiation"} {
		if value, ok := options[name]; ok {
			settings[name] = value
		}
	}
	// No setting turns PGSERVICE off, so it is pointed at a service that says nothing.
	if os.Getenv("PGSERVICE") != "" {
		path, writeErr := writeEmptyService()
		if writeErr != nil {
			return nil, fmt.Errorf("setting PGSERVICE aside: %w; unset it for Tailrace", writeErr)
		}
		defer func() { err = errors.Join(err, os.Remove(path)) }()
		settings["service"], settings["servicefile"] = "empty", path
	}
	query := url.Values{}
	for name, value := range settings {
		query.Set(name, value)
	}
	return pgx.ParseConfig("postgres://?" + strings.ReplaceAll(query.Encode(), "+", "%20"))
}

func writeEmptyService() (path string, err error) {
	file, err := os.CreateTemp("", "tailrace-service-")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString("[empty]\n")
	return file.Name(), errors.Join(err, file.Close())
}
