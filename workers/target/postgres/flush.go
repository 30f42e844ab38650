package postgres

import (
	"context"
	"fmt"
	"io"
	"slices"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// copyThreshold is the size from which COPY's speed is worth its two round trips.
const copyThreshold = 32 << 10

// flush writes a table's fold as sets: deletes first, as they may free a key that an insert takes.
func (w *writer) flush(ctx context.Context, t *table) error {
	s := t.pending.take(t.ordered)
	if err := w.delete(ctx, t, s.deletes); err != nil {
		return err
	}
	for _, alike := range groupBySent(s.updates) {
		if err := w.queue(ctx, w.update(t, alike, t.key)...); err != nil {
			return err
		}
	}
	return w.insert(ctx, t, s.inserts)
}

func (w *writer) delete(ctx context.Context, t *table, rows []change.Row) error {
	if len(rows) == 0 {
		return nil
	}
	if len(t.key) > 0 {
		return w.queue(ctx, statement{sql: t.deleteSQL(), params: arrays(rows, nil), table: t})
	}
	scan := statement{sql: t.deleteCopiesSQL(), params: arrays(rows, nil), table: t}
	if !t.partial {
		scan.expect = len(rows)
	}
	return w.queue(ctx, statement{sql: allowScans}, scan, statement{sql: forbidScans})
}

// groupBySent gathers the updates that have values for the same columns.
func groupBySent(updates []*entry) [][]*entry {
	var groups [][]*entry
	places := map[string]int{}
	var cells []change.Cell
	var unsent []byte
	for _, e := range updates {
		cells, unsent = e.row.Cells(cells), unsent[:0]
		for i, cell := range cells {
			if cell.Presence == change.NotSent {
				unsent = append(unsent, byte(i>>8), byte(i))
			}
		}
		place, known := places[string(unsent)]
		if !known {
			place, groups = len(groups), append(groups, nil)
			places[string(unsent)] = place
		}
		groups[place] = append(groups[place], e)
	}
	return groups
}

// update sets the columns that the rows were sent with, other than the unchanged ones. That may take no statement.
func (w *writer) update(t *table, alike []*entry, unchanged []int) []statement {
	var sent []int
	for i, cell := range alike[0].row.Cells(w.cells) {
		if cell.Presence != change.NotSent {
			sent = append(sent, i)
		}
	}
	set := without(sent, unchanged)
	if len(set) == 0 {
		return nil
	}
	keys, rows := make([]change.Row, len(alike)), make([]change.Row, len(alike))
	for i, e := range alike {
		keys[i], rows[i] = change.Row(e.key), e.row
	}
	return []statement{{sql: t.updateSQL(set), params: append(arrays(keys, nil), arrays(rows, set)...), table: t, expect: len(alike)}}
}

func (w *writer) insert(ctx context.Context, t *table, rows []change.Row) error {
	size := 0
	for _, row := range rows {
		size += len(row)
	}
	if size == 0 {
		return nil
	}
	if t.upserts() {
		return w.upsert(ctx, t, rows)
	}
	if size < copyThreshold {
		return w.queue(ctx, statement{sql: t.insertSQL(), params: arrays(rows, nil), table: t})
	}
	if err := w.send(ctx); err != nil {
		return err
	}
	_, err := copyIn(ctx, w.conn, t.ident, t.names, change.Text, func() (row change.Row, err error) {
		if len(rows) == 0 {
			return nil, io.EOF
		}
		row, rows = rows[0], rows[1:]
		return row, nil
	})
	return t.blame(err)
}

// upsert sets identity columns afterwards, since ON CONFLICT may not.
func (w *writer) upsert(ctx context.Context, t *table, rows []change.Row) error {
	statements := []statement{{sql: t.insertSQL(), params: arrays(rows, nil), table: t}}
	if fixed := without(t.always, t.key); len(fixed) > 0 {
		statements = append(statements, statement{sql: t.updateSQL(fixed), params: arrays(rows, slices.Concat(t.key, fixed)), table: t})
	}
	return w.queue(ctx, statements...)
}

func (t *table) blame(err error) error {
	if err == nil || t == nil {
		return err
	}
	return &change.TableError{Table: t.source, Err: err}
}

func (t *table) lacksRows() error {
	fix := "Check that nothing else writes the target's table, then resume the job."
	if t.partial {
		fix = "Resume the job, which copies the table: under snapshot: never, an update that leaves out a large value cannot add its row."
	}
	return &change.Fault{Cause: fmt.Sprintf("The source changed a row of %s that the target does not have.", pgsql.Show(t.source)), Fix: fix}
}
