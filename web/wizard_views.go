package web

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"tailrace/internal/report"
	"tailrace/internal/spec"
)

// NewJobPath is where the wizard starts.
const NewJobPath = "/jobs/new"

// maxListed keeps a page quick when a job has thousands of tables.
const maxListed = 50

// WizardPath is the address of one step, for the named job or else a new one.
func WizardPath(job, step string) string {
	if job == "" {
		return NewJobPath + "?step=" + step
	}
	return JobPath(job) + "/edit?step=" + step
}

// Wizard is the frame around one step.
type Wizard struct {
	// Editing names the job, unless it is a new one.
	Editing             string
	FromApply, HasDraft bool
	Steps               []Step
	// At and Reached are the places of this step and of the furthest that may be visited.
	At, Reached       int
	View              StepView
	Problem, Outdated *report.Problem
}

// Step names one of the wizard's steps.
type Step struct {
	Name, Title, Lead string
	// Slow is set if the step asks for its checks, or its content, once it is shown.
	Slow bool
}

// StepView is the content of a step.
type StepView struct {
	// Body is inside the step's form, and Below, if there is any, after it.
	Body, Below templ.Component
	// Unfinished says why the wizard cannot go on yet.
	Unfinished string
}

func (w Wizard) path() string { return WizardPath(w.Editing, w.Steps[w.At].Name) }

func (w Wizard) title() string {
	if w.Editing == "" {
		return "New job"
	}
	return "Edit " + w.Editing
}

func (w Wizard) triggers() string {
	const always = "submit, change from:#wizard, input target:.typed delay:200ms"
	if w.Steps[w.At].Slow {
		return always + ", load"
	}
	return always
}

// ConnectionChoice is a step's choice between the connections that exist and a new one.
type ConnectionChoice struct {
	Connections []spec.Connection
	Chosen      string
	Adding      bool
	Editor      ConnectionEditor
}

// Settled reports whether a saved connection is chosen.
func (c ConnectionChoice) Settled() bool { return !c.Adding && c.Chosen != "" }

// Around makes a step of a body that holds the choice, and the checks that it shows.
func (c ConnectionChoice) Around(body templ.Component, checks []report.Check) StepView {
	view := StepView{Body: body}
	switch {
	case c.Adding:
		view.Below, view.Unfinished = newConnection(c.Editor), "save the new connection first"
	case c.Chosen == "":
		view.Unfinished = "choose a connection"
	case report.Plan{Checks: checks}.Failed():
		view.Unfinished = "a check has failed: mend it, then check again"
	}
	return view
}

// PublicationForm is the content of the publication step.
type PublicationForm struct {
	report.Catalog
	Editing, Theirs bool
	Publication     string
	// Heartbeat is none, existing or new. Table is for an existing one, and Schema and Name for a new one.
	Heartbeat, Table, Schema, Name string
	// Created is set in the answer to the Create button.
	Created bool
}

// TargetForm is the content of the step for a SQL target.
type TargetForm struct {
	Choice ConnectionChoice
	Target spec.Target
	// Schemas are those of the source that have a chosen table. SchemaField starts the name of each one's input.
	Schemas     []string
	SchemaField string
	Checks      []report.Check
	Plan        *report.Plan
}

// Review is the content of the last step. Result is nil until the checks have run.
type Review struct {
	Job     spec.Job
	Editing bool
	Result  *report.Result
	YAML    string
}

var outcomeLabels = map[report.Outcome]string{report.Pass: "Passed", report.Warn: "Warning", report.Fail: "Failed"}

func withOutcome(checks []report.Check, outcomes ...report.Outcome) (found []report.Check) {
	for _, outcome := range outcomes {
		found = append(found, slices.DeleteFunc(slices.Clone(checks), func(c report.Check) bool { return c.Outcome != outcome })...)
	}
	return found
}

func firstFew[T any](items []T) []T { return items[:min(len(items), maxListed)] }

func sqlScript(statements []string) string {
	script := strings.Join(firstFew(statements), ";\n") + ";"
	if more := len(statements) - maxListed; more > 0 {
		script += "\n-- and " + plural(more, "more statement")
	}
	return script
}
