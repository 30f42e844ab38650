package main

import (
	"context"
	"fmt"
)

const (
	nativeText   = "native_text"
	nativeBinary = "native_binary"
)

// subscription is PostgreSQL's own logical replication. Its id names its database, publication and slot.
type subscription struct {
	round
	id string
}

func newSubscription(r round, id string) subscription { return subscription{r, id} }

func (s subscription) name() string     { return s.id }
func (s subscription) target() database { return database{s.track.target, s.id} }

func (s subscription) firstCopy(ctx context.Context) (measurement, error) {
	if err := s.prepare(ctx); err != nil {
		return measurement{}, err
	}
	create := fmt.Sprintf("CREATE SUBSCRIPTION %[1]s CONNECTION '%[2]s' PUBLICATION %[1]s WITH (binary = %[3]t)",
		s.id, s.source().url(), s.id == nativeBinary)
	// The clock stops when the rows are in. Handing the tables over can add a second of sleep, which is not counted.
	return s.measure(ctx, create, "bool_and(srsubstate IN ('f', 's', 'r')) FROM pg_subscription_rel")
}

func (s subscription) prepare(ctx context.Context) error {
	if err := s.load.create(ctx, s.target()); err != nil {
		return err
	}
	if err := s.target().exec(ctx, finishLine); err != nil {
		return err
	}
	return s.source().exec(ctx, "CREATE PUBLICATION "+s.id+" FOR ALL TABLES")
}

func (s subscription) drain(ctx context.Context) (measurement, error) {
	return s.measure(ctx, s.alter("ENABLE"), "EXISTS (SELECT FROM finish_line)")
}

func (s subscription) measure(ctx context.Context, start, finished string) (measurement, error) {
	took, err := timed(
		func() error { return s.target().exec(ctx, start) },
		func() error { return s.target().await(ctx, finished) })
	if err != nil {
		return measurement{}, err
	}
	return measurement{took: took}, s.pause(ctx)
}

func (s subscription) pause(ctx context.Context) error {
	if err := s.target().await(ctx, "bool_and(srsubstate = 'r') FROM pg_subscription_rel"); err != nil {
		return err
	}
	if err := s.target().exec(ctx, s.alter("DISABLE")); err != nil {
		return err
	}
	return s.awaitIdleSlots(ctx)
}

func (s subscription) retire(ctx context.Context) error {
	return s.target().exec(ctx, "DROP SUBSCRIPTION "+s.id)
}

func (s subscription) alter(change string) string { return "ALTER SUBSCRIPTION " + s.id + " " + change }
