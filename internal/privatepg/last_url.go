package privatepg

import (
	"os"
	"strconv"
	"strings"
)

// LastURL reaches a database, as the superuser, on the server that another process last started in the directory.
func LastURL(dir, database string) (string, error) {
	s := &Server{Config: Config{Dir: dir}}
	password, err := os.ReadFile(s.path("password"))
	if err != nil {
		return "", err
	}
	port, err := os.ReadFile(s.path("port"))
	if err != nil {
		return "", err
	}
	s.password = strings.TrimSpace(string(password))
	s.port, err = strconv.Atoi(string(port))
	return s.URL(database), err
}
