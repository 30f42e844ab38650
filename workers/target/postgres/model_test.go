package postgres

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"tailrace/workers/change"
)

// modelRow is the cells id, code and body. The text NULL stands for a null, as it does in testenv.
type modelRow [3]string

const (
	idCell = iota
	codeCell
	bodyCell
)

// modelTable plays a source table, and works out one change at a time what the target should hold.
type modelTable struct {
	state *change.TableState
	// uniqueCodes is set if the target has a unique index on code, which the source then keeps to.
	uniqueCodes    bool
	source, target []modelRow
}

// Few keys and values make changes collide. The long body takes a batch past the size from which it uses COPY.
var (
	modelIDs    = []string{"1", "2", "3", "4", "10"}
	modelCodes  = []string{"a", "b", "c", "", "NULL"}
	modelBodies = []string{"NULL", "x", "\\N\t\n\"(,", strings.Repeat("y", copyThreshold/2)}
)

func (m *modelTable) keyed() bool { return len(m.state.Shape.Key) > 0 }

// drawRow returns false if the row would collide with any but the one that it replaces.
func (m *modelTable) drawRow(t *rapid.T, replaced int) (modelRow, bool) {
	row := modelRow{rapid.SampledFrom(modelIDs).Draw(t, "id"), rapid.SampledFrom(modelCodes).Draw(t, "code")}
	row[bodyCell] = modelBodies[rapid.IntRange(0, len(modelBodies)-1).Draw(t, "body")]
	if replaced >= 0 {
		for cell := range row {
			if rapid.Bool().Draw(t, "kept") {
				row[cell] = m.source[replaced][cell]
			}
		}
	}
	for i, other := range m.source {
		sameCode := m.uniqueCodes && other[codeCell] == row[codeCell] && row[codeCell] != "NULL"
		if i != replaced && (m.keyed() && other[idCell] == row[idCell] || sameCode) {
			return row, false
		}
	}
	return row, true
}

// reset gives a partial table rows that the target has never seen.
func (m *modelTable) reset(t *rapid.T) {
	m.source, m.target = nil, nil
	for i := 0; m.state.Partial && i < 3; i++ {
		if row, ok := m.drawRow(t, -1); ok {
			m.source = append(m.source, row)
		}
	}
}

func (m *modelTable) drawChange(t *rapid.T) (change.Record, bool) {
	record := change.Record{Shape: m.state.Shape}
	switch choice := rapid.IntRange(0, 20).Draw(t, "operation"); {
	case choice == 17:
		record.Op, m.source, m.target = change.Truncate, nil, nil
	case choice%3 == 0 || len(m.source) == 0:
		row, ok := m.drawRow(t, -1)
		if !ok {
			return record, false
		}
		record.Op, record.After = change.Insert, row.encode()
		m.source, m.target = append(m.source, row), append(m.target, row)
	case choice%6 == 2:
		record.Op, record.Before = change.Delete, m.identity(m.remove(rapid.IntRange(0, len(m.source)-1).Draw(t, "row")))
	default:
		return m.drawUpdate(t)
	}
	return record, true
}

func (m *modelTable) drawUpdate(t *rapid.T) (change.Record, bool) {
	at := rapid.IntRange(0, len(m.source)-1).Draw(t, "row")
	row, ok := m.drawRow(t, at)
	if !ok {
		return change.Record{}, false
	}
	record := change.Record{Op: change.Update, Shape: m.state.Shape, After: row.encode()}
	old := m.source[at]
	if m.keyed() && old[bodyCell] == row[bodyCell] && slices.Contains(m.target, old) && rapid.Bool().Draw(t, "unsent") {
		record.After = row.encode(bodyCell)
	}
	if !m.keyed() || old[idCell] != row[idCell] {
		record.Before = m.identity(old)
	}
	m.remove(at)
	m.source, m.target = append(m.source, row), append(m.target, row)
	return record, true
}

func (m *modelTable) remove(at int) modelRow {
	row := m.source[at]
	m.source = slices.Delete(m.source, at, at+1)
	if copied := slices.Index(m.target, row); copied >= 0 {
		m.target = slices.Delete(m.target, copied, copied+1)
	}
	return row
}

// identity is what the source logs of an old row.
func (m *modelTable) identity(row modelRow) change.Row {
	if m.keyed() {
		return row.encode(codeCell, bodyCell)
	}
	return row.encode()
}

func (r modelRow) encode(unsent ...int) (row change.Row) {
	for i, text := range r {
		cell := change.Cell{Data: []byte(text)}
		if slices.Contains(unsent, i) {
			cell = change.Cell{Presence: change.NotSent}
		} else if text == "NULL" {
			cell = change.Cell{Presence: change.Null}
		}
		row = row.Append(cell)
	}
	return row
}

// expected spells the target's rows as modelQuery does.
func (m *modelTable) expected() (rows []string) {
	for _, row := range m.target {
		rows = append(rows, fmt.Sprintf("%s|%s|%s|%.20s", m.state.Shape.Name.Table, row[idCell], row[codeCell], row[bodyCell]))
	}
	return rows
}

func (m *modelTable) modelQuery() string {
	return fmt.Sprintf("SELECT '%s', id, code, left(body, 20) FROM %[1]s", m.state.Shape.Name.Table)
}
