package control

import (
	"context"
	"slices"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
)

// History returns a job's rate, lag and retained WAL over a span. An empty span means the shortest.
func (c *Control) History(ctx context.Context, actor Actor, name, span string) (report.History, error) {
	job, err := c.job(ctx, actor, store.Viewer, name)
	if err != nil {
		return report.History{}, err
	}
	return c.history(ctx, job, span)
}

func (c *Control) history(ctx context.Context, job store.Job, span string) (report.History, error) {
	i := slices.IndexFunc(report.Spans, func(s report.Span) bool { return span == "" || s.Name == span })
	if i < 0 {
		names := mapSlice(report.Spans, func(s report.Span) string { return s.Name })
		return report.History{}, invalid("there is no span %q; choose one of %q", span, names)
	}
	histories, err := c.store.Histories(ctx, job.OrgID, []string{job.ID}, report.Spans[i])
	if err != nil {
		return report.History{}, err
	}
	return histories[0], nil
}

// Events returns all that is kept of a job's log, newest first.
func (c *Control) Events(ctx context.Context, actor Actor, name string) ([]report.Event, error) {
	job, err := c.job(ctx, actor, store.Viewer, name)
	if err != nil {
		return nil, err
	}
	return c.store.Events(ctx, job, store.EventsKept)
}

// logEvent cannot fail the request: what the person did stands either way.
func (c *Control) logEvent(ctx context.Context, actor Actor, job store.Job, message string) {
	if err := c.store.LogAction(ctx, actor.Member, job.ID, message); err != nil {
		c.log.WarnContext(ctx, "an action is missing from a job's events", "job", job.Name, "error", err)
	}
}

func steeringEvent(was, desired store.Desired) string {
	switch {
	case desired == store.Paused:
		return "Paused the job"
	case was == store.Paused:
		return "Resumed the job"
	default:
		return "Had the job try again"
	}
}

const (
	// A slot that is being read rises and falls in the ordinary course of things, within these bounds.
	ordinaryRise      = time.Minute
	ordinaryRetention = 64 << 20
	// leastGrowth is more than an idle server writes in ten minutes.
	leastGrowth = 1 << 20
)

// slotGrowth is nil unless the retained WAL has been rising up to now.
func slotGrowth(slot *report.Slot, recent report.History) *report.Growth {
	samples := recent.Samples
	if slot == nil || len(samples) == 0 {
		return nil
	}
	first := len(samples) - 1
	for first > 0 && samples[first-1].RetainedWALBytes <= samples[first].RetainedWALBytes {
		first--
	}
	step, last := time.Duration(recent.StepSeconds)*time.Second, samples[len(samples)-1]
	grown, lasted := slot.RetainedWALBytes-samples[first].RetainedWALBytes, max(step, last.At.Sub(samples[first].At))
	ordinary := slot.Active && (lasted < ordinaryRise || slot.RetainedWALBytes < ordinaryRetention)
	if outdated := recent.To.Sub(last.At) > 3*step; outdated || ordinary || grown < leastGrowth {
		return nil
	}
	growth := &report.Growth{BytesPerSecond: float64(grown) / lasted.Seconds()}
	if room := slot.MaxRetainedBytes - slot.RetainedWALBytes; room > 0 {
		const century = 100 * 365 * 24 * time.Hour // a Duration holds little more
		growth.UntilCap = time.Duration(min(float64(room)/growth.BytesPerSecond, century.Seconds()) * float64(time.Second))
	}
	return growth
}
