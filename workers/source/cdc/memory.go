package cdc

import (
	"encoding/json"
	"fmt"
	"hash/fnv"

	"tailrace/workers/change"
)

// memory is the source's part of a checkpoint.
type memory struct {
	Database     string            `json:"database"`
	Publications map[string]uint32 `json:"publications"`
	// Exclusions are by OID, which a table keeps through a rename.
	Exclusions map[uint32]exclusion `json:"exclusions,omitempty"`
}

// origin is what is remembered of one table, to notice changes that the stream is silent about.
type origin struct {
	// Coverage digests the publication's options, the partitions, and their entries in it.
	Coverage uint64 `json:"coverage"`
	// Files digests where the rows are stored, and Definition the last change to each column.
	Files      uint64            `json:"files"`
	Definition uint64            `json:"definition"`
	Labels     map[uint32]string `json:"labels,omitempty"`

	revision int
	// layout counts toward the revision, since a table can be back to an earlier one before the pipeline has looked.
	layout string
	// interrupted is set while the decoder drops the table's changes.
	interrupted bool
}

// recall reads a checkpoint. Origins are by OID, which a table keeps through a rename.
func recall(from change.Checkpoint) (memory, map[uint32]*origin, error) {
	var remembered memory
	origins := map[uint32]*origin{}
	if from.Source == nil {
		return remembered, origins, nil
	}
	if err := json.Unmarshal(from.Source, &remembered); err != nil {
		return remembered, nil, err
	}
	for _, table := range from.Tables {
		if table.Phase == change.Retired && origins[table.Shape.ID] != nil {
			continue
		}
		recalled := &origin{revision: table.Revision, layout: table.Shape.Layout}
		if err := json.Unmarshal(table.Origin, recalled); err != nil {
			return remembered, nil, err
		}
		origins[table.Shape.ID] = recalled
	}
	return remembered, origins, nil
}

// succeed carries the revision on from the table's earlier origin, and raises it if rows may have changed unseen.
// New files alone are mostly a truncate, which is in the stream, or a VACUUM FULL, which changes nothing.
func (o *origin) succeed(earlier *origin, hidesRewrites bool) {
	if earlier == nil {
		return
	}
	o.revision = earlier.revision
	rewritten := o.Files != earlier.Files && (hidesRewrites || o.Definition != earlier.Definition)
	if rewritten || earlier.interrupted || o.layout != earlier.layout || o.Coverage != earlier.Coverage || o.renamedLabel(earlier) {
		o.revision++
	}
}

func (o *origin) renamedLabel(earlier *origin) bool {
	for id, label := range earlier.Labels {
		if now, ok := o.Labels[id]; ok && now != label {
			return true
		}
	}
	return false
}

// digest does not depend on the order of the items.
func digest[T any](items []T, describe func(T) []uint32) uint64 {
	var sum uint64
	for _, item := range items {
		hash := fnv.New64a()
		_, _ = fmt.Fprint(hash, describe(item))
		sum += hash.Sum64()
	}
	return sum
}
