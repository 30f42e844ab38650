package postgres

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"tailrace/workers/change"
	"tailrace/workers/pgsql"
)

const (
	binaryHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	binaryTrailer = "\xff\xff"
)

// copyIn writes rows with COPY, and returns how many the table took.
func copyIn(
	ctx context.Context, conn *pgconn.PgConn, into string, columns []string, format change.Format, rows change.Rows,
) (int64, error) {
	data := &copyData{rows: rows, encode: appendTextRow}
	command := fmt.Sprintf("COPY %s (%s) FROM STDIN", into, pgsql.IdentList("", columns))
	if format == change.Binary {
		command += " (FORMAT binary)"
		data.buffer, data.trailer = []byte(binaryHeader), binaryTrailer
		data.encode = func(buffer []byte, row change.Row) []byte {
			return append(binary.BigEndian.AppendUint16(buffer, uint16(len(columns))), row...)
		}
	}
	tag, err := conn.CopyFrom(ctx, data, command)
	if failure := data.close(); failure != nil {
		return 0, failure
	}
	return tag.RowsAffected(), err
}

// copyData encodes rows as the driver asks for them, which it does from a goroutine of its own.
type copyData struct {
	rows    change.Rows
	encode  func([]byte, change.Row) []byte
	trailer string

	mu     sync.Mutex
	buffer []byte
	sent   int
	end    error
}

func (d *copyData) Read(into []byte) (n int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.buffer)-d.sent < len(into) {
		d.buffer, d.sent = d.buffer[:copy(d.buffer, d.buffer[d.sent:])], 0
		d.fill(len(into))
	}
	if d.sent == len(d.buffer) {
		return 0, d.end
	}
	n = copy(into, d.buffer[d.sent:])
	d.sent += n
	return n, nil
}

func (d *copyData) fill(size int) {
	defer change.Recover(&d.end)
	for d.end == nil && len(d.buffer) < size {
		var row change.Row
		if row, d.end = d.rows(); d.end == nil {
			d.buffer = d.encode(d.buffer, row)
		} else if d.end == io.EOF { //nolint:errorlint // A wrapped EOF is a broken connection.
			d.buffer = append(d.buffer, d.trailer...)
		}
	}
}

// close returns the error that the rows ended with. The driver's goroutine can outlive a broken connection, and
// must not touch them afterwards.
func (d *copyData) close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	failure := d.end
	d.end = io.ErrClosedPipe
	if failure == io.EOF { //nolint:errorlint // As in fill.
		return nil
	}
	return failure
}

// escapes has the letter that follows a backslash for each byte that COPY's text format cannot take as it is.
var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendTextRow(buffer []byte, row change.Row) []byte {
	for len(row) > 0 {
		var cell change.Cell
		if cell, row = row.Next(); cell.Presence != change.Value {
			buffer = append(buffer, `\N`...)
		}
		plain := 0
		for i, b := range cell.Data {
			if escape := escapes[b]; escape != 0 {
				buffer, plain = append(append(buffer, cell.Data[plain:i]...), '\\', escape), i+1
			}
		}
		buffer = append(append(buffer, cell.Data[plain:]...), '\t')
	}
	buffer[len(buffer)-1] = '\n'
	return buffer
}
