package change

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Fault is a problem that trying again will not cure. Any other error is taken to be passing.
type Fault struct { //nolint:errname // It is also data, in checkpoints and statuses.
	Cause string `json:"cause"`
	Fix   string `json:"fix,omitempty"`
}

func (f *Fault) Error() string { return f.Cause }

// AsFault returns the fault in err, or nil if the error is a passing one.
func AsFault(err error) *Fault {
	fault, _ := errors.AsType[*Fault](err)
	return fault
}

// TableError confines an error to one table, so that the others can go on.
type TableError struct {
	Table Name
	Err   error
}

func (e *TableError) Error() string { return e.Err.Error() }
func (e *TableError) Unwrap() error { return e.Err }

// ErrNeedsCopy says that the target no longer has a table as the job left it.
var ErrNeedsCopy = errors.New("the target's table has to be copied again")

// ErrFenced says that a newer run of the job has taken over the target.
var ErrFenced = errors.New("another worker has taken the job over")

// Panic is a bug in Tailrace, which stops one job rather than the process.
type Panic struct { //nolint:errname // It is a kind of Fault.
	Fault
	Stack []byte
}

func (p *Panic) Unwrap() error { return &p.Fault }

// Recover turns a panic into an error. Every goroutine that works for a job defers it.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = &Panic{Stack: debug.Stack(), Fault: Fault{
			Cause: fmt.Sprintf("Tailrace met an internal error: %v.", cause),
			Fix:   "Resume the job. If the error returns, report it together with the worker's log.",
		}}
	}
}
