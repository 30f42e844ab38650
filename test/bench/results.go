package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

type measurement struct {
	took      time.Duration
	peakBytes int64
}

func timed(steps ...func() error) (time.Duration, error) {
	began := time.Now()
	for _, step := range steps {
		if err := step(); err != nil {
			return 0, err
		}
	}
	return time.Since(began), nil
}

type entry struct{ row, contender string }

type results map[entry][]measurement

func (r results) add(row, contender string, m measurement) {
	r[entry{row, contender}] = append(r[entry{row, contender}], m)
}

func (r results) medianSeconds(row, contender string) float64 {
	var seconds []float64
	for _, m := range r[entry{row, contender}] {
		seconds = append(seconds, m.took.Seconds())
	}
	slices.Sort(seconds)
	return (seconds[(len(seconds)-1)/2] + seconds[len(seconds)/2]) / 2
}

func (r results) peakMemory(row string) string {
	var peak int64
	for _, m := range r[entry{row, tailraceName}] {
		peak = max(peak, m.peakBytes)
	}
	if peak == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%d MB", peak/1e6)
}

func (r results) print(out io.Writer, rows []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tTailrace\tNative, text\tRatio\tNative, binary\tRatio\tTailrace's peak memory")
	for _, row := range rows {
		ours, text, binary := r.medianSeconds(row, tailraceName), r.medianSeconds(row, nativeText), r.medianSeconds(row, nativeBinary)
		fmt.Fprintf(table, "%s\t%.2f s\t%.2f s\t%.2f\t%.2f s\t%.2f\t%s\n",
			row, ours, text, text/ours, binary, binary/ours, r.peakMemory(row))
	}
	return table.Flush()
}
