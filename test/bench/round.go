package main

import (
	"context"
	"fmt"
	"slices"
)

// finishLine gets one row after the backlog, which shows when a subscription has drained it.
const finishLine = "CREATE TABLE finish_line (id int PRIMARY KEY)"

// contender replicates a source into a target of its own. It is idle between calls.
type contender interface {
	name() string
	target() database
	// firstCopy and drain measure themselves, so that what they do to get ready and to go idle is not counted.
	firstCopy(context.Context) (measurement, error)
	drain(context.Context) (measurement, error)
	// retire removes what would keep the databases from being dropped.
	retire(context.Context) error
}

// round gives each contender in turn the same rows to copy, and then the same backlog.
type round struct {
	track   *track
	load    workload
	number  int
	results results
}

func (r round) source() database { return database{r.track.source, "source"} }

func (r round) run(ctx context.Context, withBacklog bool) error {
	field := []contender{newTailrace(r), newSubscription(r, nativeText), newSubscription(r, nativeBinary)}
	first := r.number % len(field) // so that none always runs on the warmest cache
	field = slices.Concat(field[first:], field[:first])

	if err := r.prepare(ctx, field); err != nil {
		return err
	}
	if err := r.race(ctx, r.load.copyRow(), field, contender.firstCopy); err != nil {
		return err
	}
	if withBacklog {
		if err := r.buildBacklog(ctx); err != nil {
			return err
		}
		if err := r.race(ctx, r.load.backlogRow(), field, contender.drain); err != nil {
			return err
		}
	}
	for _, c := range field {
		if err := c.retire(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r round) prepare(ctx context.Context, field []contender) error {
	for _, c := range field {
		if err := c.target().recreate(ctx); err != nil {
			return err
		}
	}
	if err := r.source().recreate(ctx); err != nil {
		return err
	}
	return r.onSource(ctx, r.load.create, r.load.fill, sql(finishLine, "VACUUM (FREEZE, ANALYZE)"))
}

func (r round) buildBacklog(ctx context.Context) error {
	return r.onSource(ctx,
		sql("ALTER DATABASE source SET synchronous_commit = off"),
		r.load.churn,
		sql("ALTER DATABASE source RESET synchronous_commit"),
		sql("INSERT INTO finish_line VALUES (1)"))
}

func (r round) onSource(ctx context.Context, steps ...func(context.Context, database) error) error {
	for _, step := range steps {
		if err := step(ctx, r.source()); err != nil {
			return err
		}
	}
	return nil
}

func (r round) race(ctx context.Context, row string, field []contender, leg func(contender, context.Context) (measurement, error)) error {
	for _, c := range field {
		if err := r.track.settle(ctx); err != nil {
			return err
		}
		measured, err := leg(c, ctx)
		if err == nil {
			err = r.check(ctx, c.target())
		}
		if err != nil {
			return fmt.Errorf("%s, %s: %w", row, c.name(), err)
		}
		fmt.Printf("round %d  %-16s %-14s %6.2f s\n", r.number+1, row, c.name(), measured.took.Seconds())
		r.results.add(row, c.name(), measured)
	}
	return nil
}

// check makes sure that a time counts only if the result is right.
func (r round) check(ctx context.Context, target database) error {
	for _, table := range r.load.tables {
		want, err := r.source().digest(ctx, table)
		if err != nil {
			return err
		}
		got, err := target.digest(ctx, table)
		if err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("%s is wrong: the source has %s, and the target %s", table, want, got)
		}
	}
	return nil
}

// awaitIdleSlots returns once no contender is reading.
func (r round) awaitIdleSlots(ctx context.Context) error {
	return r.source().await(ctx, "NOT EXISTS (SELECT FROM pg_replication_slots WHERE active)")
}
