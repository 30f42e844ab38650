package spec

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxQueryStarts bounds the work spent on a URL that is full of question marks.
const maxQueryStarts = 16

var (
	// shellPrefix is what comes along when a URL is copied from a console or an .env file.
	shellPrefix = regexp.MustCompile(`^(?:psql\s+|(?:export\s+)?[A-Z_]*UR[LI]\s*=\s*)`)
	urlScheme   = regexp.MustCompile(`(?i)^(jdbc:)?([a-z]+)(?:\+\w+)?:(//)?`)
	queryStart  = regexp.MustCompile(`\?\s*([\w-]+)=`)
	// addressShape is hosts, ports and perhaps a database.
	addressShape = regexp.MustCompile(`^(?:(?:[\w.%-]*|\[[^\]]*\])(?::\d+)?,?)*(?:/[^/]*)?$`)

	otherSchemes = []string{"mysql", "mariadb", "sqlserver", "oracle", "sqlite", "kafka", "http", "https", "amqp", "amqps"}
	errNotURL    = errors.New("is not a PostgreSQL URL; write postgres://USER@HOST:PORT/DATABASE")
)

// readSettings takes a URL or a key=value string as people paste them.
func readSettings(text string) (settings, error) {
	text = trimPasted(shellPrefix.ReplaceAllString(trimPasted(text), ""))
	scheme := urlScheme.FindStringSubmatch(text)
	switch {
	case text == "":
		return nil, errors.New("is required")
	case scheme == nil:
		return readKeywords(text)
	}
	name := strings.ToLower(scheme[2])
	if slices.Contains(otherSchemes, name) {
		return nil, fmt.Errorf("%s is not supported; use a postgres:// URL", name)
	}
	if name != "postgres" && name != "postgresql" || scheme[3] == "" {
		return nil, errNotURL
	}
	return readURL(text[len(scheme[0]):], scheme[1] != "")
}

func trimPasted(text string) string {
	invisible := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	text = strings.TrimFunc(text, invisible)
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"<", ">"}} {
		if inner, ok := strings.CutPrefix(text, pair[0]); ok && strings.HasSuffix(inner, pair[1]) {
			return strings.TrimFunc(strings.TrimSuffix(inner, pair[1]), invisible)
		}
	}
	return text
}

// readURL does not use net/url, which refuses several hosts, misreads unescaped passwords and quotes them in errors.
func readURL(text string, jdbc bool) (settings, error) {
	text, query := cutQuery(text)
	login, address := cutLogin(text)
	user, password, _ := strings.Cut(login, ":")
	hosts, database, _ := strings.Cut(address, "/")
	if strings.Contains(user, "/") || strings.ContainsAny(database, "?&;=") {
		return nil, errors.New("has stray text around the database name; options follow it as ?name=value&name=value")
	}
	given := settings{
		"user":     unescape(strings.TrimSpace(user)),
		"password": unescape(password),
		"dbname":   unescape(strings.TrimSpace(strings.TrimSuffix(database, "/"))),
	}
	given["host"], given["port"] = splitAddresses(hosts)
	return given, given.addAll(queryOptions(query, jdbc), jdbc)
}

// cutQuery finds the ? that starts the options. One in a password has no complete address before it.
func cutQuery(text string) (before, query string) {
	for _, at := range queryStart.FindAllStringSubmatchIndex(text, maxQueryStarts) {
		_, address := cutLogin(text[:at[0]])
		isOption := isKnownOption(optionName(text[at[2]:at[3]])) || !strings.Contains(text[at[0]:], "@")
		if isOption && addressShape.MatchString(strings.ReplaceAll(address, " ", "")) {
			return text[:at[0]], text[at[0]+1:]
		}
	}
	return strings.TrimSuffix(text, "?"), ""
}

// cutLogin cuts at the last @, since users and passwords hold it and hosts do not.
func cutLogin(text string) (login, address string) {
	at := strings.LastIndexByte(text, '@')
	return text[:max(at, 0)], text[at+1:]
}

func splitAddresses(addresses string) (hostList, portList string) {
	var hosts, ports []string
	for address := range strings.SplitSeq(addresses, ",") {
		host, port, err := net.SplitHostPort(strings.TrimSpace(address))
		if err != nil && strings.HasSuffix(address, "]") {
			host = address
		} else if err != nil {
			host, port, _ = strings.Cut(address, ":")
		}
		hosts, ports = append(hosts, unescape(host)), append(ports, port)
	}
	return strings.Join(hosts, ","), strings.Join(ports, ",")
}

func queryOptions(query string, jdbc bool) []option {
	if jdbc {
		query = strings.ReplaceAll(query, "+", " ")
	}
	var options []option
	for pair := range strings.SplitSeq(strings.ReplaceAll(query, "&amp;", "&"), "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			options = append(options, option{name, unescape(value)})
		}
	}
	return options
}

// unescape takes text with a stray % as never having been escaped.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return text
}
