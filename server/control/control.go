// Package control holds Tailrace's use cases, each with its permission check. The API and the pages have no other
// way to the store.
package control

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"tailrace/internal/dial"
	"tailrace/store"
)

// Config is what the use cases work with.
type Config struct {
	Store  *store.Store
	Dialer *dial.Dialer
	// DataDir holds secrets/<organization>, the only files that ${file:...} reads.
	DataDir string
	Log     *slog.Logger
	Access  Access
}

// Control is safe for concurrent use.
type Control struct {
	store     *store.Store
	dialer    *dial.Dialer
	dataDir   string
	log       *slog.Logger
	access    Access
	passwords passwords
	signIns   throttle
	patience  patience

	inventories *inventories
}

// patience is how long to wait for a worker.
type patience struct {
	// notice is for it to see a pause or a resume.
	notice time.Duration
	// cleanUp is for it to free a deleted job's source, and forced the same when the job will go regardless.
	cleanUp, forced time.Duration
	// silence is for its next status, which is due every five seconds.
	silence time.Duration
}

// New returns the use cases.
func New(config Config) *Control {
	c := &Control{
		store: config.Store, dialer: config.Dialer, dataDir: config.DataDir, log: config.Log,
		access: config.Access, passwords: newPasswords(),
		patience: patience{notice: 5 * time.Second, cleanUp: 30 * time.Second, forced: 10 * time.Second, silence: 15 * time.Second},
	}
	c.inventories = newInventories()
	if c.log == nil {
		c.log = slog.Default()
	}
	if c.dialer == nil {
		c.dialer = &dial.Dialer{}
	}
	return c
}

// Ready reports whether requests can be served.
func (c *Control) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return c.store.Ping(ctx)
}

// Actor is a member who has proved who they are. The zero value may do nothing.
type Actor struct {
	store.Member
	// InstanceAdmin may create organizations and issue reset links.
	InstanceAdmin bool
	// Organizations names all that the person belongs to. It is empty for a token, which has only its own.
	Organizations []string
	tokenName     string
	// intent words the audit log's entry, where a use case is more than the update that it makes.
	intent string
}

func (a Actor) viaToken() bool { return a.tokenName != "" }

// CanEdit reports whether the actor may change connections and jobs.
func (a Actor) CanEdit() bool { return a.Role.Covers(store.Editor) }

func (a Actor) require(role store.Role) error {
	if a.Role.Covers(role) {
		return nil
	}
	return problem(http.StatusForbidden, fmt.Sprintf("this needs the %s role, and yours is %s", role, a.Role),
		"Ask an administrator of the organization.")
}
