package pages

import (
	"net/http"
	"slices"

	"tailrace/internal/spec"
	"tailrace/web"
)

// wizardStep is one form of the wizard.
type wizardStep struct {
	web.Step
	// read takes the form into the draft, and does what its own buttons ask.
	read func(*wizardVisit) error
	view func(*wizardVisit) (web.StepView, error)
	// showsCatalog is set for a step that cannot be drawn until the source has been read.
	showsCatalog bool
	// end is set for a step that chooses a connection, and says where its name goes.
	end func(*spec.Job) *string
}

// stepsOf puts together the steps for a job. A kind of source or target brings its own, under its type's name.
func stepsOf(job spec.Job) []wizardStep {
	sources := map[string][]wizardStep{"cdc": {sourceStep(), publicationStep(), tablesStep()}}
	targets := map[string][]wizardStep{"sql": {sqlTargetStep()}}
	return slices.Concat(sources[job.Source.Type], targets[job.Target.Type], []wizardStep{reviewStep()})
}

// mayCheck is false when a page is first loaded. It shows at once, and a slow step then asks for its checks.
func (v *wizardVisit) mayCheck() bool { return v.c.Request().Method == http.MethodPost }
