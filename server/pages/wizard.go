package pages

import (
	"context"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/web"
)

// maxWizardFormBytes leaves room for a full draft's rules, once they are encoded.
const maxWizardFormBytes = 2 * control.MaxDraftBytes

func (p pages) registerWizard(e *echo.Echo) {
	for _, path := range []string{web.NewJobPath, "/jobs/:name/edit"} {
		e.GET(path, p.asMember(p.inWizard((*wizardVisit).show)))
		e.POST(path, acceptFormUpTo(maxWizardFormBytes, p.asMember(p.inWizard((*wizardVisit).submit))))
	}
}

// wizardVisit is one request to one step.
type wizardVisit struct {
	*control.Wizard
	pages pages
	c     echo.Context
	ctx   context.Context
	actor control.Actor
	steps []wizardStep
	at    int
}

func (p pages) inWizard(handle func(*wizardVisit) error) memberHandler {
	return func(c echo.Context, actor control.Actor) (err error) {
		v := &wizardVisit{pages: p, c: c, ctx: c.Request().Context(), actor: actor}
		if v.Wizard, err = p.control.OpenWizard(v.ctx, actor, c.Param("name")); err != nil {
			return err
		}
		v.steps = stepsOf(v.Job)
		if v.Editing() != "" {
			v.Reached = len(v.steps) - 1
		}
		wanted := c.QueryParam("step")
		if wanted == "" {
			wanted = v.Step
		}
		if v.at = max(v.placeOf(wanted), 0); v.at > v.Reached {
			return v.redirect(v.stepPath(v.Reached)) // the draft has gone, or the address was typed
		}
		return handle(v)
	}
}

func (v *wizardVisit) placeOf(name string) int {
	return slices.IndexFunc(v.steps, func(step wizardStep) bool { return step.Name == name })
}

func (v *wizardVisit) stepPath(place int) string {
	return web.WizardPath(v.Editing(), v.steps[place].Name)
}

func (v *wizardVisit) field(name string) string { return v.c.Request().PostFormValue(name) }

func (v *wizardVisit) has(name string) bool { return v.c.Request().PostForm.Has(name) }

func (v *wizardVisit) redirect(path string) error {
	if isLiveUpdate(v.c) {
		v.c.Response().Header().Set("HX-Redirect", path)
		return v.c.NoContent(http.StatusNoContent)
	}
	return v.c.Redirect(http.StatusSeeOther, path)
}

func (v *wizardVisit) show() error {
	if step := &v.steps[v.at]; step.showsCatalog && !v.HasReadSource() {
		step.Slow = true
		return v.render(web.StepView{Body: web.ReadingSource()}, nil)
	}
	view, failure := v.steps[v.at].view(v)
	return v.render(view, failure)
}

func (v *wizardVisit) render(view web.StepView, failure error) error {
	page := web.Wizard{
		Editing: v.Editing(), FromApply: v.FromApply(), Outdated: v.Outdated(), HasDraft: v.Resumed,
		At: v.at, Reached: v.Reached, View: view,
	}
	for _, step := range v.steps {
		page.Steps = append(page.Steps, step.Step)
	}
	if failure != nil {
		page.Problem = v.pages.control.Explain(v.ctx, failure)
	}
	if isLiveUpdate(v.c) {
		return render(v.c, http.StatusOK, web.WizardContent(page))
	}
	frame, status := v.pages.frame(v.c, v.actor, nil)
	return render(v.c, status, web.WizardPage(frame, page))
}
