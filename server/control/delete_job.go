package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
	"tailrace/workers/preflight"
)

// DeleteJob waits for the job's worker to remove what the job made on its source. If that fails the job stays,
// and its worker keeps trying; with force it goes anyway, and the caller gets the SQL that frees the source.
func (c *Control) DeleteJob(ctx context.Context, actor Actor, name string, force bool) (report.Removal, error) {
	job, err := c.job(ctx, actor, store.Editor, name)
	if err != nil {
		return report.Removal{}, err
	}
	if _, err := c.store.SetDesired(ctx, job, store.Deleted); err != nil {
		return report.Removal{}, ifNotFound(err, notFound("job", name))
	}
	c.audit(ctx, actor, "deleted job", name)
	c.logEvent(ctx, actor, job, "Asked for the job to be deleted")
	if !force {
		return report.Removal{}, c.awaitCleanUp(ctx, job, time.Now().Add(c.patience.cleanUp))
	}
	err = c.awaitCleanUp(ctx, job, time.Now().Add(c.patience.forced))
	if _, stuck := errors.AsType[*report.Problem](err); !stuck {
		return report.Removal{}, err
	}
	return report.Removal{CleanupSQL: preflight.CleanupSQL(job.ID)}, c.store.ForceForget(ctx, job)
}

// awaitCleanUp returns a Problem that says why, if the job is still there at the deadline.
func (c *Control) awaitCleanUp(ctx context.Context, job store.Job, deadline time.Time) error {
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if err := c.store.AwaitForgotten(limited, job); err == nil || limited.Err() == nil {
		return err
	}
	observation, err := c.store.Observation(ctx, job.OrgID, job.Name)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	status := c.overview(observation).Status
	return problem(http.StatusConflict,
		fmt.Sprintf("job %q will be deleted once its source is cleaned up, which has not happened yet: %s",
			job.Name, cmp.Or(status.Error, "its worker has not finished")),
		strings.TrimSpace(status.Fix+"\n"+forceFix(job.Name)))
}

func forceFix(name string) string {
	return "To forget the job now and clean the source yourself: tailrace delete job " + name + " --force"
}
