package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
)

const defaultWait = time.Minute

// Wait returns once all that the source held at the call is in the target. A zero timeout means a minute.
func (c *Control) Wait(ctx context.Context, actor Actor, name string, timeout time.Duration) error {
	job, err := c.runningJob(ctx, actor, store.Viewer, name, "catch up")
	if err != nil {
		return err
	}
	timeout = cmp.Or(timeout, defaultWait)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if _, err = c.ask(limited, job, store.Wait, ""); err == nil || limited.Err() == nil {
		return err
	}
	overview, err := c.Overview(ctx, actor, name)
	if err != nil {
		return err
	}
	return notCaughtUp(overview.Status, timeout)
}

func notCaughtUp(status report.Status, timeout time.Duration) error {
	cause := cmp.Or(status.Error, status.Note, fmt.Sprintf("it is %s, %.0f s behind", status.State, status.LagSeconds))
	return problem(http.StatusGatewayTimeout,
		fmt.Sprintf("timed out after %s waiting for job %q to catch up: %s", timeout, status.Name, cause),
		cmp.Or(status.Fix, "Wait again with a longer timeout, or see its progress: tailrace status "+status.Name))
}

// Verify compares the job's source and target. It needs an editor, since it shows the keys of rows.
func (c *Control) Verify(ctx context.Context, actor Actor, name string) (report.Verification, error) {
	job, err := c.liveJob(ctx, actor, store.Editor, name)
	if err != nil {
		return report.Verification{}, err
	}
	answer, err := c.askWhileHeld(ctx, job, store.Verify, "")
	if err != nil {
		return report.Verification{}, err
	}
	if answer.Verification == nil {
		return report.Verification{}, errors.New("the worker's answer holds no verification")
	}
	return *answer.Verification, nil
}

// Resync has one table copied again, or all of them if table is empty.
func (c *Control) Resync(ctx context.Context, actor Actor, name, table string) error {
	job, err := c.runningJob(ctx, actor, store.Editor, name, "copy tables again")
	if err != nil {
		return err
	}
	if table != "" {
		schema, bare, err := spec.SplitName(table)
		if err != nil {
			return invalid("table: %v", err)
		}
		table = spec.QualifiedName(schema, bare)
	}
	c.logEvent(ctx, actor, job, "Asked for a new copy of "+cmp.Or(table, "every table"))
	_, err = c.askWhileHeld(ctx, job, store.Resync, table)
	if err == nil {
		c.audit(ctx, actor, "resynced job", name+": "+cmp.Or(table, "every table"))
	}
	return err
}

// ReleaseSlot pauses the job and frees the WAL that its source keeps for it.
func (c *Control) ReleaseSlot(ctx context.Context, actor Actor, name string) error {
	job, err := c.liveJob(ctx, actor, store.Editor, name)
	if err != nil {
		return err
	}
	if job, err = c.store.SetDesired(ctx, job, store.Paused); err != nil {
		return ifNotFound(err, beingDeleted(name))
	}
	c.audit(ctx, actor, "paused job", name)
	c.logEvent(ctx, actor, job, "Paused the job, to release its slot")
	if _, err = c.askWhileHeld(ctx, job, store.ReleaseSlot, ""); err == nil {
		c.audit(ctx, actor, "released the slot of job", name)
	}
	return err
}
