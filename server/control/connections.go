package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"tailrace/internal/spec"
	"tailrace/store"
)

// Connections lists the organization's connections, without their secrets.
func (c *Control) Connections(ctx context.Context, actor Actor) ([]spec.Connection, error) {
	if err := actor.require(store.Viewer); err != nil {
		return nil, err
	}
	saved, err := c.store.Connections(ctx, actor.OrgID)
	return mapSlice(saved, func(connection store.Connection) spec.Connection { return connection.Spec }), err
}

// Connection returns one connection, without its secrets.
func (c *Control) Connection(ctx context.Context, actor Actor, name string) (spec.Connection, error) {
	connection, err := c.connection(ctx, actor, store.Viewer, name)
	return connection.Spec, err
}

// DeleteConnection refuses while a job uses the connection.
func (c *Control) DeleteConnection(ctx context.Context, actor Actor, name string) error {
	connection, err := c.connection(ctx, actor, store.Editor, name)
	if err != nil {
		return err
	}
	if len(connection.UsedBy) > 0 {
		return problem(http.StatusConflict, inUse(name, connection.UsedBy), inUseFix)
	}
	err = c.store.DeleteConnection(ctx, actor.OrgID, name)
	if errors.Is(err, store.ErrConflict) {
		return problem(http.StatusConflict, fmt.Sprintf("a job has just started to use connection %q", name), inUseFix)
	}
	if err == nil {
		c.audit(ctx, actor, "deleted connection", name)
	}
	return ifNotFound(err, notFound("connection", name))
}

func (c *Control) connection(ctx context.Context, actor Actor, role store.Role, name string) (store.Connection, error) {
	if err := actor.require(role); err != nil {
		return store.Connection{}, err
	}
	saved, err := c.store.Connections(ctx, actor.OrgID)
	if err != nil {
		return store.Connection{}, err
	}
	if i := slices.IndexFunc(saved, func(connection store.Connection) bool { return connection.Name == name }); i >= 0 {
		return saved[i], nil
	}
	return store.Connection{}, notFound("connection", name)
}

const inUseFix = "Delete the jobs that use it first."

func inUse(connection string, jobs []string) string {
	return fmt.Sprintf("connection %q is in use by: %s", connection, strings.Join(jobs, ", "))
}

// mapSlice never returns nil, which JSON would show as null.
func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
