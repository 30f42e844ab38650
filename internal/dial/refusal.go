package dial

import "errors"

// Refusal is a failure to connect that trying again will not cure.
type Refusal struct{ Cause, Fix string } //nolint:errname // it is named like change.Fault, which it becomes

func (r *Refusal) Error() string { return r.Cause }

// AsRefusal returns the refusal in err, unless an attempt at another address failed in a way that may pass.
func AsRefusal(err error) *Refusal {
	for ; err != nil; err = errors.Unwrap(err) {
		switch err := err.(type) { //nolint:errorlint // errors.As would settle for one attempt of several
		case *Refusal:
			return err
		case interface{ Unwrap() []error }:
			return allRefused(err.Unwrap())
		}
	}
	return nil
}

func allRefused(attempts []error) (refusal *Refusal) {
	for _, attempt := range attempts {
		if refusal = AsRefusal(attempt); refusal == nil {
			break
		}
	}
	return refusal
}
