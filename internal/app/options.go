// Package app wires the store, the server and the workers into the long-running commands.
package app

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
)

// Logging holds the flags that shape the log, which goes to standard error.
type Logging struct {
	LogLevel  string `default:"info" enum:"debug,info,warn,error" help:"One of ${enum}."`
	LogFormat string `default:"text" enum:"text,json" help:"One of ${enum}."`
}

func (l Logging) logger() *slog.Logger {
	levels := map[string]slog.Level{"debug": slog.LevelDebug, "warn": slog.LevelWarn, "error": slog.LevelError}
	options := &slog.HandlerOptions{Level: levels[l.LogLevel]}
	if l.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// Hosting holds the flags of the commands that serve HTTP and can run a private PostgreSQL.
type Hosting struct {
	Entrance
	Listen      string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Address to listen on; port 0 picks a free one (default: ${default})."`
	PostgresBin string `placeholder:"DIR" help:"Directory of initdb and postgres (default: the installed ones, or else fetched once)."`
}

// Home holds the flag that names a lasting data directory.
type Home struct {
	DataDir string `placeholder:"DIR" help:"Directory for the secret key and other state (default: ~/.local/share/tailrace)."`
}

// make creates the data directory if need be, and returns its absolute path.
func (h Home) make() (string, error) {
	dir, err := h.path()
	if err != nil {
		return "", fmt.Errorf("choose a data directory with --data-dir: %w", err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("make the data directory: %w", err)
	}
	return dir, nil
}

func (h Home) path() (string, error) {
	if h.DataDir != "" {
		return filepath.Abs(h.DataDir)
	}
	if dataHome := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dataHome) {
		return filepath.Join(dataHome, "tailrace"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "tailrace"), err
}
