package pages

import (
	"maps"
	"slices"
	"strings"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/web"
)

const schemaField = "schema."

func sqlTargetStep() wizardStep {
	return wizardStep{
		Step: web.Step{Name: "target", Title: "Target", Lead: "The database to keep up to date. Tailrace creates the tables.", Slow: true},
		read: (*wizardVisit).readSQLTarget, view: (*wizardVisit).sqlTargetView, showsCatalog: true,
		end: func(job *spec.Job) *string { return &job.Target.Connection },
	}
}

func (v *wizardVisit) readSQLTarget() error {
	target := &v.Job.Target
	if v.has("mapping") {
		target.Overwrite = v.has("overwrite")
	}
	schemas := map[string]string{}
	maps.Copy(schemas, target.Schemas)
	for field := range v.c.Request().PostForm {
		if from, ok := strings.CutPrefix(field, schemaField); ok {
			schemas[from] = strings.TrimSpace(v.field(field))
		}
	}
	maps.DeleteFunc(schemas, func(_, to string) bool { return to == "" })
	target.Schemas = schemas
	return v.readConnection()
}

func (v *wizardVisit) sqlTargetView() (web.StepView, error) {
	choice, err := v.connectionChoice(v.Job.Source.Connection)
	form := web.TargetForm{Choice: choice, Target: v.Job.Target, SchemaField: schemaField}
	if err == nil && choice.Settled() {
		v.Job.Target.Connection = choice.Chosen
		form.Schemas, err = v.chosenSchemas()
	}
	if err == nil && choice.Settled() && v.mayCheck() {
		var result report.Result
		result, err = v.RehearseTarget(v.ctx)
		form.Plan, form.Checks = result.Plan, slices.DeleteFunc(result.AllChecks(), isSourceOnly)
	}
	return choice.Around(web.TargetStep(form), form.Checks), err
}

// isSourceOnly leaves for the review what neither concerns the target nor stops the job.
func isSourceOnly(check report.Check) bool {
	return check.Outcome != report.Fail && !strings.HasPrefix(check.Name, "target") && check.Name != "same database"
}

func (v *wizardVisit) chosenSchemas() ([]string, error) {
	catalog, _, err := v.Preview(v.ctx)
	_, schemas := catalog.Tallies()
	maps.DeleteFunc(schemas, func(_ string, tally *report.Tally) bool { return tally.Replicated == 0 })
	return slices.Sorted(maps.Keys(schemas)), err
}
