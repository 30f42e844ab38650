package control

import (
	"context"
	"errors"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"tailrace/internal/spec"
	"tailrace/store"
	"tailrace/workers/preflight"
)

const (
	maxInventories = 16
	// inventoryLifetime counts from the last use, so that a reading does not run out under someone who is choosing.
	inventoryLifetime = 15 * time.Minute
)

// inventories has the latest reading of each draft's source, so that trying a rule does not query it.
type inventories = lru.Cache[draftKey, takenInventory]

type draftKey struct{ orgID, userID, job string }

type takenInventory struct {
	*preflight.Inventory
	connection, url string
	usedAt          time.Time
}

func newInventories() *inventories {
	cache, _ := lru.New[draftKey, takenInventory](maxInventories) // it fails only for a size below one
	return cache
}

func (w *Wizard) key() draftKey { return draftKey{w.actor.OrgID, w.actor.UserID, w.Editing()} }

// ForgetSource has the source read again when it is next needed.
func (w *Wizard) ForgetSource() { w.control.inventories.Remove(w.key()) }

func (c *Control) connectionWithSecrets(ctx context.Context, actor Actor, name string) (spec.Connection, error) {
	if !isPlain(name) {
		return spec.Connection{}, notFound("connection", name)
	}
	saved, err := c.store.Connection(ctx, actor.OrgID, name)
	if errors.Is(err, store.ErrWrongKey) {
		return spec.Connection{}, Problem(http.StatusConflict, err.Error())
	}
	return saved.Spec, ifNotFound(err, notFound("connection", name))
}

func (w *Wizard) inventory(ctx context.Context) (*preflight.Inventory, error) {
	source, err := w.control.connectionWithSecrets(ctx, w.actor, w.Job.Source.Connection)
	if err != nil {
		return nil, err
	}
	taken, ok := w.recentInventory()
	if !ok || taken.url != source.URL {
		taken = takenInventory{Inventory: preflight.TakeInventory(ctx, w.control.dialer, w.saved.ID, source), connection: source.Name, url: source.URL}
	}
	if taken.usedAt = time.Now(); taken.Read {
		w.control.inventories.Add(w.key(), taken)
	}
	return taken.Inventory, nil
}

func (w *Wizard) recentInventory() (takenInventory, bool) {
	taken, ok := w.control.inventories.Get(w.key())
	return taken, ok && taken.connection == w.Job.Source.Connection && time.Since(taken.usedAt) < inventoryLifetime
}

// HasReadSource reports whether the source's catalog is at hand.
func (w *Wizard) HasReadSource() bool {
	_, ok := w.recentInventory()
	return ok
}
