package postgres

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

// writer applies records. It folds them by key where that is safe, and otherwise keeps their order.
type writer struct {
	*session
	tables map[change.Name]*table
	// touched has the tables whose folds may hold something.
	touched []*table
	// run is the ordered table whose fold holds its latest change, or several inserts or deletes in a row, among
	// which a row may refer to another.
	run   *table
	runOp change.Op

	cells       []change.Cell
	key, oldKey change.Row
}

func newWriter(conn *pgconn.PgConn) *writer {
	return &writer{session: newSession(conn), tables: map[change.Name]*table{}}
}

func (w *writer) write(ctx context.Context, records []change.Record) error {
	var shape *change.Shape
	var t *table
	for i := 0; i < len(records); i++ {
		r := &records[i]
		if r.Shape != shape {
			if shape, t = r.Shape, w.tables[r.Shape.Name]; t == nil {
				return fmt.Errorf("%s was not attached", pgsql.Show(r.Shape.Name))
			}
		}
		var err error
		if r.Op == change.Truncate {
			var emptied int
			emptied, err = w.truncate(ctx, records[i:])
			i += emptied - 1
		} else {
			err = w.add(ctx, t, r)
		}
		if err != nil {
			return err
		}
	}
	return w.flushAll(ctx)
}

// truncate empties the tables of the truncates that the records start with, and returns their number.
func (w *writer) truncate(ctx context.Context, records []change.Record) (int, error) {
	var tables []*table
	for _, r := range records {
		if r.Op != change.Truncate {
			break
		}
		tables = append(tables, w.tables[r.Shape.Name])
	}
	if err := w.flushAll(ctx); err != nil {
		return 0, err
	}
	return len(tables), w.queue(ctx, statement{sql: emptySQL(tables), table: tables[0]})
}

func (w *writer) add(ctx context.Context, t *table, r *change.Record) error {
	if t.ordered {
		if err := w.keepOrder(ctx, t, r.Op); err != nil {
			return err
		}
	} else if len(t.pending.entries) == 0 {
		w.touched = append(w.touched, t)
	}
	switch {
	case r.Shape.InsertOnly:
		t.pending.add(r.After)
	case len(t.key) == 0:
		w.addKeyless(t, r)
	case r.Op == change.Insert:
		t.pending.insert(w.keyOf(t, r.After, &w.key), r.After)
	case r.Op == change.Delete:
		t.pending.delete(w.keyOf(t, r.Before, &w.key), t.partial)
	default:
		return w.addUpdate(ctx, t, r)
	}
	return nil
}

func (w *writer) keepOrder(ctx context.Context, t *table, op change.Op) error {
	earlier, continues := w.run, w.run == t && w.runOp == op && op != change.Update
	w.run, w.runOp = t, op
	if earlier == nil || continues {
		return nil
	}
	return w.flush(ctx, earlier)
}

func (w *writer) addKeyless(t *table, r *change.Record) {
	if r.Op != change.Insert {
		t.pending.deleteCopy(r.Before)
	}
	if r.Op != change.Delete {
		t.pending.insertCopy(r.After)
	}
}

func (w *writer) addUpdate(ctx context.Context, t *table, r *change.Record) error {
	key := w.keyOf(t, r.After, &w.key)
	moved := r.Before != nil && !bytes.Equal(w.keyOf(t, r.Before, &w.oldKey), key)
	switch {
	case !moved && t.partial && r.After.Complete():
		t.pending.insert(key, r.After)
	case !moved:
		t.pending.update(key, r.After)
	case r.After.Complete() && (t.partial || !t.ordered && len(t.extras) == 0):
		t.pending.delete(w.oldKey, t.partial)
		t.pending.insert(key, r.After)
	default:
		return w.move(ctx, t, w.oldKey, key, r.After)
	}
	return nil
}

// move changes a key in place, where deleting the old row would destroy values that only the target has.
func (w *writer) move(ctx context.Context, t *table, from, to, row change.Row) error {
	if err := w.flush(ctx, t); err != nil {
		return err
	}
	move := w.update(t, []*entry{{key: string(from), row: row}}, nil)
	if t.linked {
		// A foreign key that cascades may have moved the row already, so it is enough to find it afterwards.
		move[0].expect = 0
		t.pending.update(to, row)
	}
	return w.queue(ctx, move...)
}

// keyOf packs a row's key into the buffer.
func (w *writer) keyOf(t *table, row change.Row, buffer *change.Row) change.Row {
	if len(t.key) == 1 && t.key[0] == 0 {
		_, rest := row.Next()
		*buffer = append((*buffer)[:0], row[:len(row)-len(rest)]...)
		return *buffer
	}
	w.cells, *buffer = row.Cells(w.cells), (*buffer)[:0]
	for _, column := range t.key {
		*buffer = buffer.Append(w.cells[column])
	}
	return *buffer
}

func (w *writer) flushAll(ctx context.Context) error {
	tables := w.touched
	if w.run != nil {
		tables = append(tables, w.run)
	}
	w.touched, w.run = nil, nil
	for _, t := range tables {
		if err := w.flush(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// commit blames a deferred constraint on its table, which only the error can name.
func (w *writer) commit(ctx context.Context) error {
	err := w.session.commit(ctx)
	if refusal, ok := err.(*pgconn.PgError); ok { //nolint:errorlint // A wrapped one has been blamed already.
		for _, t := range w.tables {
			if t.ident == pgsql.Ident(refusal.SchemaName, refusal.TableName) {
				return t.blame(err)
			}
		}
	}
	return err
}

func (w *writer) abort(ctx context.Context) error {
	for _, t := range w.tables {
		t.pending = fold{}
	}
	w.touched, w.run = nil, nil
	return w.rollback(ctx)
}
