package postgres

import (
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgtype"

	"tailrace/workers/change"
)

const arrayHeaderSize = 20

// arrays turns rows into one text[] parameter for each of the given columns, or for all of them. In binary form
// an element is spelled as a cell is, so nothing needs escaping.
func arrays(rows []change.Row, columns []int) [][]byte {
	cells := rows[0].Cells(nil)
	if columns == nil {
		for i := range cells {
			columns = append(columns, i)
		}
	}
	sizes := make([]int, len(columns))
	for _, row := range rows {
		cells = row.Cells(cells)
		for i, column := range columns {
			sizes[i] += change.CellOverhead + len(cells[column].Data)
		}
	}
	params := make([][]byte, len(columns))
	for i, size := range sizes {
		params[i] = appendArrayHeader(make([]byte, 0, arrayHeaderSize+size), len(rows))
	}
	for _, row := range rows {
		cells = row.Cells(cells)
		for i, column := range columns {
			params[i] = change.Row(params[i]).Append(cells[column])
		}
	}
	return params
}

func appendArrayHeader(param []byte, length int) []byte {
	const dimensions, mayHaveNulls, lowerBound = 1, 1, 1
	for _, field := range []uint32{dimensions, mayHaveNulls, pgtype.TextOID, uint32(length), lowerBound} {
		param = binary.BigEndian.AppendUint32(param, field)
	}
	return param
}
