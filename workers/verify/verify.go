// Package verify compares a source and a target by checksums, and finds the keys on which they differ.
package verify

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"tailrace/internal/report"
	"tailrace/workers/change"
)

const (
	rowsPerRange = 256
	fewestRanges = 1 << 10
	mostRanges   = 1 << 16
	// mostKeysRead bounds the memory that listing the differences takes.
	mostKeysRead = 200_000
	// mostListed is how many differing keys are listed for a table.
	mostListed = 100
)

// Table compares one table. Both sides have to stand still between calls, as snapshots do.
func Table(
	ctx context.Context, source, target change.Summer, shape *change.Shape, estimatedRows int64,
) (report.TableVerification, error) {
	var result report.TableVerification
	ranges := int(min(max(estimatedRows/rowsPerRange, fewestRanges), mostRanges))
	theirs, ours, err := both(ctx, source, target, func(ctx context.Context, side change.Summer) (map[int]change.Sum, error) {
		return side.Sums(ctx, shape, ranges)
	})
	if err != nil {
		return result, err
	}
	result.SourceRows, result.TargetRows = rows(theirs), rows(ours)
	unequal := differing(theirs, ours)
	if result.Equal = len(unequal) == 0; result.Equal {
		return result, nil
	}
	chosen := affordable(unequal, theirs, ours)
	theirKeys, ourKeys, err := both(ctx, source, target, func(ctx context.Context, side change.Summer) (map[string]change.Sum, error) {
		return side.KeySums(ctx, shape, ranges, chosen)
	})
	if err != nil {
		return result, err
	}
	keys := differing(theirKeys, ourKeys)
	result.More = len(keys) > mostListed || len(chosen) < len(unequal)
	for _, key := range keys[:min(len(keys), mostListed)] {
		result.Differences = append(result.Differences, report.Difference{Key: key, Kind: kind(theirKeys[key], ourKeys[key])})
	}
	return result, nil
}

// both reads the two sides at once. Neither is broken off for the other, so both stay usable for the next table.
func both[T any](
	ctx context.Context, source, target change.Summer, read func(context.Context, change.Summer) (T, error),
) (theirs, ours T, err error) {
	var group errgroup.Group
	for side, into := range map[change.Summer]*T{source: &theirs, target: &ours} {
		group.Go(func() (err error) {
			defer change.Recover(&err)
			*into, err = read(ctx, side)
			return err
		})
	}
	err = group.Wait()
	return theirs, ours, err
}

func rows(sums map[int]change.Sum) (total int64) {
	for _, sum := range sums {
		total += sum.Rows
	}
	return total
}

func differing[K int | string](theirs, ours map[K]change.Sum) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(theirs)), maps.Keys(ours))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key K) bool { return theirs[key] == ours[key] })
}

// affordable returns as many of the ranges as it is worth reading key by key, and at least one.
func affordable(ranges []int, theirs, ours map[int]change.Sum) []int {
	var keys int64
	for i, r := range ranges {
		if keys += max(theirs[r].Rows, ours[r].Rows); i > 0 && (keys > mostKeysRead || i > mostListed) {
			return ranges[:i]
		}
	}
	return ranges
}

func kind(theirs, ours change.Sum) string {
	switch {
	case ours.Rows < theirs.Rows:
		return "missing"
	case ours.Rows > theirs.Rows:
		return "extra"
	default:
		return "different"
	}
}
