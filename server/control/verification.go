package control

import (
	"context"
	"errors"

	"tailrace/internal/report"
	"tailrace/store"
)

// StartVerification is Verify without the wait. It leaves alone one that is already under way.
func (c *Control) StartVerification(ctx context.Context, actor Actor, name string) (report.VerificationRun, error) {
	job, err := c.liveJob(ctx, actor, store.Editor, name)
	if err != nil {
		return report.VerificationRun{}, err
	}
	c.logEvent(ctx, actor, job, "Asked for a verification")
	if err := c.store.Leave(ctx, job, store.Verify); err != nil {
		return report.VerificationRun{}, err
	}
	c.audit(ctx, actor, "started to verify job", name)
	return c.verificationRun(ctx, actor, job)
}

// Verification returns the one that StartVerification began. Only an editor gets the keys of the rows that differ.
func (c *Control) Verification(ctx context.Context, actor Actor, name string) (report.VerificationRun, error) {
	job, err := c.job(ctx, actor, store.Viewer, name)
	if err != nil {
		return report.VerificationRun{}, err
	}
	return c.verificationRun(ctx, actor, job)
}

// DismissVerification stops the verification, or forgets its result.
func (c *Control) DismissVerification(ctx context.Context, actor Actor, name string) (report.VerificationRun, error) {
	job, err := c.job(ctx, actor, store.Editor, name)
	if err != nil {
		return report.VerificationRun{}, err
	}
	if err := c.store.Dismiss(ctx, job, store.Verify); err != nil {
		return report.VerificationRun{}, err
	}
	c.audit(ctx, actor, "dismissed the verification of job", name)
	return report.VerificationRun{State: report.NoRun}, nil
}

func (c *Control) verificationRun(ctx context.Context, actor Actor, job store.Job) (report.VerificationRun, error) {
	request, err := c.store.KeptRequest(ctx, job, store.Verify)
	if errors.Is(err, store.ErrNotFound) {
		return report.VerificationRun{State: report.NoRun}, nil
	}
	run := report.VerificationRun{State: report.RunActive, StartedAt: request.AskedAt}
	switch answer := request.Answer; {
	case answer == nil:
	case answer.Verification == nil:
		run.State, run.Error, run.Fix = report.RunFailed, answer.Error, answer.Fix
	default:
		run.State, run.Result = report.RunDone, answer.Verification
		if !actor.CanEdit() {
			withholdKeys(run.Result)
		}
	}
	return run, err
}

func withholdKeys(result *report.Verification) {
	for i := range result.Tables {
		result.Tables[i].Differences, result.Tables[i].More = nil, false
	}
}
