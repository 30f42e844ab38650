package pipeline

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"tailrace/workers/change"
)

// spool keeps records in a file that has no name, so that nothing is left if the process dies. The copy that they
// belong to then starts again.
type spool struct {
	dir     string
	file    *os.File
	pending []byte
	// size is how much of the file has been written, and done how much has been read.
	size, done int64
	// midTransaction is set if the last read ended within a transaction.
	midTransaction bool
}

type spoolHeader struct {
	Op            change.Op
	Table         uint32
	Position      change.Position
	Time          int64
	Before, After uint32
}

var spoolHeaderSize = binary.Size(spoolHeader{})

func (s *spool) add(table int, r *change.Record) {
	header := spoolHeader{r.Op, uint32(table), r.Position, r.Time, uint32(len(r.Before)), uint32(len(r.After))}
	s.pending, _ = binary.Append(s.pending, binary.LittleEndian, &header) // The header has a fixed size.
	s.pending = append(append(s.pending, r.Before...), r.After...)
}

func (s *spool) flush() error {
	if len(s.pending) == 0 {
		return nil
	}
	if err := s.create(); err != nil {
		return fmt.Errorf("spooling changes: %w", err)
	}
	n, err := s.file.Write(s.pending)
	s.size, s.pending = s.size+int64(n), nil
	if err != nil {
		return fmt.Errorf("spooling changes: %w", err)
	}
	return nil
}

func (s *spool) create() (err error) {
	if s.file != nil {
		return nil
	}
	if s.file, err = os.CreateTemp(s.dir, "spool-*"); err == nil {
		_ = os.Remove(s.file.Name()) // Where an open file cannot be removed, close does it.
	}
	return err
}

// read returns about a batch, which ends between transactions if it can.
func (s *spool) read(shapeOf func(table int) *change.Shape) (records []change.Record, size int, err error) {
	s.midTransaction = false
	in := bufio.NewReaderSize(io.NewSectionReader(s.file, s.done, s.size-s.done), int(min(s.size-s.done, 256<<10)))
	for !s.drained() {
		var header spoolHeader
		if err := binary.Read(in, binary.LittleEndian, &header); err != nil {
			return nil, 0, fmt.Errorf("reading spooled changes: %w", err)
		}
		if size >= batchLimit/2 {
			if continues := header.Position.Commit == records[len(records)-1].Position.Commit; !continues || size >= batchLimit {
				s.midTransaction = continues
				break
			}
		}
		rows := make(change.Row, header.Before+header.After)
		if _, err := io.ReadFull(in, rows); err != nil {
			return nil, 0, fmt.Errorf("reading spooled changes: %w", err)
		}
		r := change.Record{Op: header.Op, Shape: shapeOf(int(header.Table)), Position: header.Position, Time: header.Time}
		if header.Before > 0 {
			r.Before = rows[:header.Before]
		}
		r.After = rows[header.Before:]
		records, size = append(records, r), size+r.Size()
		s.done += int64(spoolHeaderSize + len(rows))
	}
	return records, size, nil
}

func (s *spool) drained() bool { return s.done == s.size }

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	*s = spool{dir: s.dir}
}
