package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// settings holds what a URL says, under libpq's names.
type settings map[string]string

type option struct{ name, value string }

var (
	addressOptions = []string{"host", "port", "dbname", "user", "password"}
	fileOptions    = []string{"sslrootcert", "sslcert", "sslkey"}
	choiceOptions  = map[string][]string{
		"sslmode":              {"disable", "allow", "prefer", "require", "verify-ca", "verify-full"},
		"sslnegotiation":       {"postgres", "direct"},
		"channel_binding":      {"disable", "prefer", "require"},
		"target_session_attrs": {"any", "read-write", "read-only", "primary", "standby", "prefer-standby"},
	}
	optionAliases = map[string]string{
		"database": "dbname", "username": "user", "channelbinding": "channel_binding",
		"targetservertype": "target_session_attrs",
	}
	// ignoredOptions tune other clients, and change neither which server is reached nor how safely.
	ignoredOptions = regexp.MustCompile(`^(?:currentschema|schema|search_path|(?:fallback_)?application_?name|` +
		`\w*timeout|\w*keepalive\w*|client_encoding|charset|timezone|stringtype|prepare\w+|preferquerymode|autosave|` +
		`rewritebatchedinserts|defaultrowfetchsize|assumeminserverversion|binarytransfer|loggerlevel|replication|` +
		`pool\w*|pgbouncer|connection_limit|statement_cache\w+|default_query_exec_mode|supa|sslsni|sslcompression)$`)
	harmlessServerOptions = regexp.MustCompile(`^(?:(?:-c\s*|--)search_path|endpoint|project)=\S+$`)
)

func optionName(typed string) string {
	name := lowerWord(typed)
	return cmp.Or(optionAliases[name], name)
}

func keptOptions() []string {
	return slices.Concat(addressOptions, fileOptions, slices.Sorted(maps.Keys(choiceOptions)))
}

func isKnownOption(name string) bool {
	return slices.Contains(keptOptions(), name) || ignoredOptions.MatchString(name) ||
		slices.Contains([]string{"ssl", "sslfactory", "options"}, name)
}

// addAll refuses what it does not know: a mistyped sslmode must not quietly turn verification off.
func (s settings) addAll(options []option, jdbc bool) error {
	wantsTLS, verify, afterPassword := false, jdbc, false
	for _, o := range options {
		switch name := optionName(o.name); {
		case slices.Contains(keptOptions(), name):
			s[name] = o.value
		case name == "ssl" && slices.Contains([]string{"", "true", "1", "require", "false", "0"}, lowerWord(o.value)):
			wantsTLS = lowerWord(o.value) != "false" && o.value != "0"
		case name == "sslfactory" && strings.HasPrefix(o.value, "org.postgresql.ssl."):
			verify = verify && !strings.HasSuffix(o.value, ".NonValidatingFactory")
		case ignoredOptions.MatchString(name), name == "options" && harmlessServerOptions.MatchString(o.value):
		case name == "gssencmode" && lowerWord(o.value) != "require":
		default:
			return refuseOption(name, afterPassword)
		}
		afterPassword = optionName(o.name) == "password"
	}
	// JDBC's ssl=true checks the server's certificate and name; libpq's does not.
	if wantsTLS && verify {
		s["sslmode"] = cmp.Or(s["sslmode"], "verify-full")
	} else if wantsTLS {
		s["sslmode"] = cmp.Or(s["sslmode"], "require")
	}
	return nil
}

func refuseOption(name string, afterPassword bool) error {
	closest, edits := nearest(name, keptOptions())
	switch {
	case name == "service" || name == "servicefile" || name == "passfile":
		return fmt.Errorf("%s is not allowed, since it would read the server's files; give the host, user and password themselves", name)
	case name == "sslpassword":
		return errors.New("sslpassword is not supported; decrypt the key with: openssl pkey -in KEYFILE")
	case afterPassword && !isKnownOption(name) || !plainWord.MatchString(name):
		return errors.New("has an unknown option, which may be a piece of the password; give the password in its own field")
	case edits <= 2:
		return fmt.Errorf("unknown option %q; the nearest known option is %q", name, closest)
	}
	return fmt.Errorf("the option %q is not supported, or not with that value; remove it", name)
}

func (s settings) namesFile(option string) bool {
	return s[option] != "" && (option != "sslrootcert" || s[option] != "system")
}

func (s settings) honouredOptions(t TLS) (map[string]string, error) {
	if at := slices.IndexFunc(fileOptions, s.namesFile); at >= 0 {
		return nil, fmt.Errorf("%s names a file, and a connection may not read the server's files; put its PEM text in tls.%s",
			fileOptions[at], []string{"ca", "cert", "key"}[at])
	}
	options := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(choiceOptions)) {
		if value := lowerWord(s[name]); slices.Contains(choiceOptions[name], value) {
			options[name] = value
		} else if value != "" {
			return nil, fmt.Errorf("%s must be %s", name, orList(choiceOptions[name]))
		}
	}
	if s["sslrootcert"] != "" {
		options["sslrootcert"], options["sslmode"] = "system", cmp.Or(options["sslmode"], "verify-full")
	}
	return options, checkTLSOptions(options, t)
}

// checkTLSOptions refuses the combinations that look safe and are not, as libpq does.
func checkTLSOptions(options map[string]string, t TLS) error {
	switch mode := options["sslmode"]; {
	case options["sslrootcert"] != "" && (mode != "verify-full" || t.CA != ""):
		return errors.New("sslrootcert=system needs sslmode=verify-full, and no tls.ca")
	case mode == "verify-ca" && t.CA == "":
		return errors.New("sslmode=verify-ca needs the authority's certificate in tls.ca; for a public authority, use verify-full")
	case options["sslnegotiation"] == "direct" && mode != "require" && !strings.HasPrefix(mode, "verify"):
		return errors.New("sslnegotiation=direct needs sslmode=require, verify-ca or verify-full")
	}
	return nil
}
