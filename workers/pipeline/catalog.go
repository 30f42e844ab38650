package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"time"

	"tailrace/workers/change"
)

const (
	catalogInterval = 2 * time.Second
	// catalogDuty keeps the polling of a very large catalog to a fiftieth of one of the source's cores.
	catalogDuty        = 50
	slowestCatalogPoll = 15 * time.Second
)

// pollCatalog looks for the changes that a source's log is silent about. It never waits for the loop, so it also
// notices that the source is shutting down, which would otherwise wait for a stalled target.
func (p *Pipeline) pollCatalog(ctx context.Context) error {
	for pause := catalogInterval; ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		began := time.Now()
		if _, err := p.Source.Catalog(ctx); err != nil {
			return err
		}
		pause = min(max(catalogInterval, catalogDuty*time.Since(began)), slowestCatalogPoll)
		p.queue.signal()
	}
}

// adopt follows the source's latest catalog, between commits.
func (p *Pipeline) adopt(ctx context.Context) error { return p.attach(ctx, p.followLatest()) }

func (p *Pipeline) followLatest() (adjusted []*table) {
	if latest := p.Source.LatestCatalog(); latest.Serial > p.catalog.Serial {
		return p.follow(latest)
	}
	return nil
}

// follow brings the tables in line with a catalog. It returns the streaming ones whose shape changed in a way that
// leaves their rows as they are.
func (p *Pipeline) follow(catalog *change.Catalog) (adjusted []*table) {
	if p.catalog == nil || !bytes.Equal(catalog.State, p.catalog.State) {
		p.sourceChanged, p.changed = true, true
	}
	p.catalog = catalog
	chosen := map[change.Name]bool{}
	for _, now := range catalog.Tables {
		chosen[now.Shape.Name] = true
		if t := p.followTable(now); t != nil {
			adjusted = append(adjusted, t)
		}
	}
	for name, t := range p.tables {
		if !chosen[name] && t.Phase != change.Retired {
			p.setPhase(t, change.Retired)
		}
	}
	return adjusted
}

func (p *Pipeline) followTable(now change.Table) (adjusted *table) {
	t := p.tables[now.Shape.Name]
	if t == nil {
		p.needCopy(p.addTable(change.TableState{Table: now}))
		return nil
	}
	was := t.Table
	t.Table = now
	switch {
	case t.Phase == change.Retired, !was.Continues(now):
		p.recopy(t, "its definition or its place in the publication changed")
	case !reflect.DeepEqual(was.Shape, now.Shape):
		if t.copy != nil {
			p.recopy(t, "its definition changed during the copy")
		} else if p.save(t); t.Phase == change.Streaming {
			return t
		}
	case !sameJSON(was.Origin, now.Origin), t.Phase == change.Copying:
		p.save(t)
	}
	return nil
}

// sameJSON allows for a target that stores JSON in a spelling of its own.
func sameJSON(a, b json.RawMessage) bool {
	var x, y any
	return bytes.Equal(a, b) || json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
