package control

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/store"
)

// MaxDraftBytes bounds what the wizard keeps of one job.
const MaxDraftBytes = 1 << 20

// JobDraft is what a person has entered in the wizard so far.
type JobDraft struct {
	Job spec.Job `json:"job"`
	// Base digests the saved job that an edit started from.
	Base string `json:"base,omitempty"`
	// Step is the step that was last moved to, and Reached the place of the furthest one.
	Step    string `json:"step,omitempty"`
	Reached int    `json:"reached,omitempty"`
	// Entries has what the steps' forms hold that has no place in the document.
	Entries map[string]string `json:"entries,omitempty"`
	// Unsaved has each step's new connection, with its secrets.
	Unsaved map[string]spec.ConnectionForm `json:"unsaved,omitempty"`
}

// Wizard is one person's work on one job, for the length of a request.
type Wizard struct {
	JobDraft
	// Resumed is set if the draft comes from the store.
	Resumed bool

	control *Control
	actor   Actor
	// saved is the job being edited, or the zero value.
	saved store.Job
	// opened is the draft as it was found, so that looking at it stores nothing.
	opened string
}

// OpenWizard resumes the actor's draft of the named job, or starts one. An empty name stands for a new job.
func (c *Control) OpenWizard(ctx context.Context, actor Actor, name string) (*Wizard, error) {
	w := &Wizard{control: c, actor: actor}
	err := actor.require(store.Editor)
	if err == nil && name != "" {
		w.saved, err = c.liveJob(ctx, actor, store.Editor, name)
	}
	if err != nil {
		return nil, err
	}
	draft, err := c.store.JobDraft(ctx, actor.Member, name)
	if w.Resumed = err == nil; errors.Is(err, store.ErrNotFound) {
		draft, err = json.Marshal(w.firstDraft())
	}
	if err != nil {
		return nil, err
	}
	w.opened, w.JobDraft = string(draft), blankDraft()
	if err := json.Unmarshal(draft, &w.JobDraft); err != nil {
		return nil, err
	}
	if w.Outdated() != nil && w.Base == digestOf(store.Job{ID: w.saved.ID, Spec: w.Job}) {
		// The job was only looked at before it changed, so there is nothing to lose.
		w.JobDraft, w.Resumed = w.firstDraft(), false
	}
	return w, nil
}

func blankDraft() JobDraft {
	return JobDraft{Entries: map[string]string{}, Unsaved: map[string]spec.ConnectionForm{}}
}

func (w *Wizard) firstDraft() JobDraft {
	draft := blankDraft()
	if w.Editing() != "" {
		draft.Job, draft.Base = w.saved.Spec, digestOf(w.saved)
	} else {
		draft.Job = spec.Job{Kind: spec.KindJob, Source: spec.Source{Type: "cdc"}, Target: spec.Target{Type: "sql"}}
	}
	return draft
}

func digestOf(job store.Job) string {
	document, _ := json.Marshal(job.Spec) // it was read from JSON
	return fmt.Sprintf("%s %x", job.ID, sha256.Sum256(document))
}

// Editing names the saved job, if this is not a new one.
func (w *Wizard) Editing() string { return w.saved.Name }

// FromApply reports whether the job is kept in files, whose next apply would undo an edit.
func (w *Wizard) FromApply() bool { return w.saved.Applied }

// Outdated is the problem that the job has changed since this edit began, or nil.
func (w *Wizard) Outdated() *report.Problem {
	if w.Editing() == "" || w.Base == digestOf(w.saved) {
		return nil
	}
	return problem(http.StatusConflict, fmt.Sprintf("job %q has changed since you began this draft, and saving would undo that", w.Editing()),
		"Discard the draft to start from the job as it is now.")
}

// Keep stores the draft, if it has changed.
func (w *Wizard) Keep(ctx context.Context) error {
	maps.DeleteFunc(w.Entries, func(_, entry string) bool { return entry == "" })
	maps.DeleteFunc(w.Unsaved, func(_ string, form spec.ConnectionForm) bool { return form == spec.ConnectionForm{} })
	draft, err := json.Marshal(w.JobDraft)
	if err != nil || string(draft) == w.opened {
		return err
	}
	if len(draft) > MaxDraftBytes {
		return problem(http.StatusRequestEntityTooLarge, "the draft would be larger than 1 MiB, so the last change was not kept",
			"Leave tables out by the schema or by a rule, rather than one by one.")
	}
	w.opened, w.Resumed = string(draft), true
	return w.control.store.SaveJobDraft(ctx, w.actor.Member, w.Editing(), draft)
}

// Discard forgets the draft.
func (w *Wizard) Discard(ctx context.Context) error {
	w.ForgetSource()
	return w.control.store.DeleteJobDraft(ctx, w.actor.Member, w.Editing())
}
