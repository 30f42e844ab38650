package control

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"tailrace/internal/report"
	"tailrace/store"
)

func TestOnlyAFreshStatusLooksHealthy(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*store.Observation)
		want   report.State
	}{
		"fresh":              {func(*store.Observation) {}, report.Streaming},
		"before a change":    {func(o *store.Observation) { o.Generation++ }, report.Starting},
		"worker just left":   {func(o *store.Observation) { o.Held = false }, report.Starting},
		"worker stuck":       {func(o *store.Observation) { o.Age = time.Minute }, report.Retrying},
		"worker long gone":   {func(o *store.Observation) { o.Age, o.Held = time.Minute, false }, report.NeedsAttention},
		"paused, unattended": {func(o *store.Observation) { o.Age, o.Desired = time.Minute, store.Paused }, report.Paused},
	} {
		observation := store.Observation{
			Job: store.Job{Desired: store.Running, Generation: 3}, Observed: 3, Held: true, Age: time.Second,
			Status: report.Status{State: report.Streaming, Tables: []report.TableStatus{{State: report.Streaming}}},
		}
		c.change(&observation)
		status := New(Config{}).overview(observation).Status
		assert.Equal(t, c.want, status.State, name)
		assert.Equal(t, c.want, status.Tables[0].State, name)
		assert.Equal(t, observation.Age == time.Minute, status.Error != "", name)
	}
}
