package pages

import (
	"slices"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/web"
)

func sourceStep() wizardStep {
	return wizardStep{
		Step: web.Step{Name: "source", Title: "Source", Lead: "The PostgreSQL database to copy from.", Slow: true},
		read: (*wizardVisit).readConnection, view: (*wizardVisit).sourceView,
		end: func(job *spec.Job) *string { return &job.Source.Connection },
	}
}

func (v *wizardVisit) sourceView() (web.StepView, error) {
	choice, err := v.connectionChoice("")
	if err == nil && choice.Chosen == "" && len(choice.Connections) > 0 {
		choice.Chosen = choice.Connections[0].Name
	}
	var checks []report.Check
	if err == nil && choice.Settled() && v.mayCheck() {
		v.Job.Source.Connection = choice.Chosen
		checks, err = v.SourceChecks(v.ctx)
	}
	return choice.Around(web.SourceStep(choice, checks), checks), err
}

// entry names something that the present step keeps in the draft.
func (v *wizardVisit) entry(name string) string { return v.steps[v.at].Name + "." + name }

func (v *wizardVisit) readConnection() error {
	if v.has("use") {
		v.Entries[v.entry("use")] = v.field("use")
	}
	if v.has("connection") {
		*v.steps[v.at].end(&v.Job) = v.field("connection")
	}
	if v.has("url") {
		v.Unsaved[v.entry("new")] = v.newConnection()
	}
	return nil
}

// newConnection is the form that was sent, with the secrets that were typed on an earlier visit to the step.
func (v *wizardVisit) newConnection() spec.ConnectionForm {
	return readConnectionForm(v.c).KeepSecrets(v.Unsaved[v.entry("new")])
}

func (v *wizardVisit) useNewConnection(name string) (string, error) {
	*v.steps[v.at].end(&v.Job) = name
	delete(v.Entries, v.entry("use"))
	delete(v.Unsaved, v.entry("new"))
	return v.stepPath(v.at), v.Keep(v.ctx)
}

// connectionChoice offers a new connection first where the only one that exists is taken by the job's other end.
func (v *wizardVisit) connectionChoice(taken string) (web.ConnectionChoice, error) {
	connections, err := v.pages.control.Connections(v.ctx, v.actor)
	unsaved := v.Unsaved[v.entry("new")]
	choice := web.ConnectionChoice{Connections: connections, Editor: web.ConnectionEditor{
		Action: v.stepPath(v.at) + "&add=connection", Submit: "Save and check",
		ConnectionForm: unsaved.Redacted(), HasSecrets: unsaved.HasSecrets(),
	}}
	chosen := *v.steps[v.at].end(&v.Job)
	free := slices.DeleteFunc(slices.Clone(connections), func(c spec.Connection) bool { return c.Name == taken })
	if slices.ContainsFunc(connections, func(c spec.Connection) bool { return c.Name == chosen }) {
		choice.Chosen = chosen
	} else if len(free) == 1 {
		choice.Chosen = free[0].Name
	}
	use := v.Entries[v.entry("use")]
	choice.Adding = use == "new" || len(connections) == 0 || use == "" && choice.Chosen == "" && len(free) == 0
	return choice, err
}
