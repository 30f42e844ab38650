package pages

import (
	"cmp"
	"net/http"

	"tailrace/server/control"
	"tailrace/web"
)

// submit keeps what the step's form holds, whichever control sent it, and then does what that control asks.
func (v *wizardVisit) submit() error {
	switch {
	case v.c.QueryParam("add") == "connection" && v.steps[v.at].end != nil:
		return v.pages.createConnectionThen(v.c, v.actor, v.newConnection(), v.useNewConnection)
	case v.c.QueryParam("discard") != "":
		return v.leave(v.Discard(v.ctx), web.WizardPath(v.Editing(), v.steps[0].Name))
	}
	if v.has("reread") {
		v.ForgetSource()
	}
	failure := v.steps[v.at].read(v)
	if err := v.Keep(v.ctx); err != nil {
		failure = err
	} else if to := v.placeOf(v.field("go")); to >= 0 && to < v.at {
		return v.moveTo(to)
	} else if v.has("launch") && failure == nil {
		return v.launch()
	}
	view, err := v.steps[v.at].view(v)
	if failure = cmp.Or(failure, err); failure == nil && v.placeOf(v.field("go")) > v.at {
		return v.advance(view)
	}
	return v.render(view, failure)
}

func (v *wizardVisit) advance(view web.StepView) error {
	if view.Unfinished != "" {
		return v.render(view, control.Problem(http.StatusUnprocessableEntity, view.Unfinished))
	}
	v.Reached = max(v.Reached, v.at+1)
	return v.moveTo(min(v.placeOf(v.field("go")), v.Reached))
}

func (v *wizardVisit) moveTo(place int) error {
	v.Step = v.steps[place].Name
	return v.leave(v.Keep(v.ctx), v.stepPath(place))
}

func (v *wizardVisit) leave(failure error, path string) error {
	if failure != nil {
		return failure
	}
	return v.redirect(path)
}

func (v *wizardVisit) launch() error {
	result, failure := v.Launch(v.ctx)
	if failure == nil && !result.Failed() {
		return v.redirect(web.JobPath(result.Name))
	}
	view, err := v.reviewOf(&result)
	return v.render(view, cmp.Or[error](failure, err, control.Problem(http.StatusUnprocessableEntity, "a check failed, so nothing was saved")))
}
