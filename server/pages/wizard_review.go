package pages

import (
	"strings"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/web"
)

func reviewStep() wizardStep {
	return wizardStep{
		Step: web.Step{Name: "review", Title: "Review", Lead: "What the job will do, checked against both databases.", Slow: true},
		read: (*wizardVisit).readReview, view: (*wizardVisit).reviewView,
	}
}

func (v *wizardVisit) readReview() error {
	if v.has("job_name") && v.Editing() == "" {
		v.Job.Name = strings.TrimSpace(v.field("job_name"))
	}
	if v.has("max_retained_wal") {
		v.Job.Source.MaxRetainedWAL = strings.TrimSpace(v.field("max_retained_wal"))
	}
	if v.has("snapshot") {
		v.Job.Source.Snapshot = v.field("snapshot")
	}
	return v.SuggestName(v.ctx)
}

func (v *wizardVisit) reviewView() (web.StepView, error) {
	err := v.SuggestName(v.ctx)
	if err != nil || !v.mayCheck() {
		return web.StepView{Body: web.ReviewStep(web.Review{Job: v.Job, Editing: v.Editing() != ""})}, err
	}
	result, err := v.Rehearse(v.ctx)
	if err != nil {
		return web.StepView{Body: web.SourceUnread()}, err
	}
	return v.reviewOf(&result)
}

func (v *wizardVisit) reviewOf(result *report.Result) (web.StepView, error) {
	// Where the source cannot be read, the result says so, and the job is shown as it was entered.
	_, resolved, _ := v.Preview(v.ctx)
	document, err := spec.Marshal(resolved)
	review := web.Review{Job: v.Job, Editing: v.Editing() != "", Result: result, YAML: string(document)}
	return web.StepView{Body: web.ReviewStep(review)}, err
}
