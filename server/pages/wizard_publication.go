package pages

import (
	"cmp"
	"slices"
	"strings"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/web"
)

func publicationStep() wizardStep {
	return wizardStep{
		Step: web.Step{Name: "publication", Title: "Publication", Lead: "How the source hands over its changes."},
		read: (*wizardVisit).readPublication, view: (*wizardVisit).publicationView, showsCatalog: true,
	}
}

func (v *wizardVisit) readPublication() error {
	if !v.has("heartbeat") {
		return nil // the source could not be read, so the page had no fields
	}
	for _, name := range []string{"publication", "heartbeat", "heartbeat_table", "heartbeat_schema", "heartbeat_name"} {
		v.Entries[name] = v.field(name)
	}
	source := &v.Job.Source
	source.Publication, source.HeartbeatTable = "", ""
	if v.field("publisher") == "theirs" {
		source.Publication = v.field("publication")
	}
	switch v.field("heartbeat") {
	case "existing":
		source.HeartbeatTable = v.field("heartbeat_table")
	case "new":
		source.HeartbeatTable = spec.QualifiedName(strings.TrimSpace(v.field("heartbeat_schema")), strings.TrimSpace(v.field("heartbeat_name")))
	}
	if !v.has("create") {
		return nil
	}
	err := v.CreateHeartbeat(v.ctx)
	if err == nil {
		v.Entries["heartbeat"] = "existing"
	}
	return err
}

func (v *wizardVisit) publicationView() (web.StepView, error) {
	catalog, err := v.SourceOverview(v.ctx)
	if err != nil {
		return web.StepView{Body: web.SourceUnread()}, err
	}
	source := v.Job.Source
	form := web.PublicationForm{
		Catalog: catalog, Editing: v.Editing() != "", Created: v.has("create"),
		Theirs: source.Publication != "", Publication: cmp.Or(source.Publication, v.Entries["publication"]),
		Heartbeat: cmp.Or(v.Entries["heartbeat"], "none"), Table: v.Entries["heartbeat_table"],
		Schema: cmp.Or(v.Entries["heartbeat_schema"], "public"), Name: cmp.Or(v.Entries["heartbeat_name"], "tailrace_heartbeat"),
	}
	if source.HeartbeatTable != "" && form.Heartbeat != "new" {
		form.Heartbeat, form.Table = "existing", source.HeartbeatTable
		if !slices.Contains(form.Heartbeats, form.Table) {
			form.Heartbeats = slices.Concat(form.Heartbeats, []string{form.Table})
		}
	}
	var view web.StepView
	if form.Theirs && !slices.ContainsFunc(catalog.Publications, func(p report.Publication) bool { return p.Name == source.Publication }) {
		// It stays in the list, or the browser would choose another unasked.
		form.Publications = slices.Concat(form.Publications, []report.Publication{{Name: source.Publication}})
		view.Unfinished = "the source has no publication named " + source.Publication
	}
	if _, _, err := spec.SplitName(source.HeartbeatTable); err != nil && source.HeartbeatTable != "" {
		view.Unfinished = "the heartbeat table needs a schema and a name, of at most 63 bytes each"
	}
	view.Body = web.PublicationStep(form)
	return view, nil
}
