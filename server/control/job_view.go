package control

import (
	"cmp"
	"context"
	"slices"

	"tailrace/internal/report"
)

// latestEvents is how many events a job's page has room for.
const latestEvents = 8

// ViewQuery picks what a job's page shows. The zero value is its default.
type ViewQuery struct {
	Span string
	// Table is part of a table's name.
	Table string
	Page  int
}

// JobView is all that a job's page shows.
type JobView struct {
	Overview
	// Tables are one page of those that match: stopped ones first, then those being copied.
	Tables       []report.TableStatus
	Page         report.Page
	History      report.History
	Growth       *report.Growth
	Events       []report.Event
	Verification report.VerificationRun
}

// JobView gathers one job's page.
func (c *Control) JobView(ctx context.Context, actor Actor, name string, query ViewQuery) (view JobView, err error) {
	if view.Overview, err = c.Overview(ctx, actor, name); err != nil {
		return view, err
	}
	view.Tables, view.Page = pageOf(pickTables(view.Status.Tables, query.Table), query.Page)
	if view.History, err = c.history(ctx, view.Job, query.Span); err != nil {
		return view, err
	}
	recent := view.History
	if recent.Span != report.Spans[0].Name {
		if recent, err = c.history(ctx, view.Job, ""); err != nil {
			return view, err
		}
	}
	view.Growth = slotGrowth(view.Status.Slot, recent)
	if view.Events, err = c.store.Events(ctx, view.Job, latestEvents); err != nil {
		return view, err
	}
	view.Verification, err = c.verificationRun(ctx, actor, view.Job)
	return view, err
}

func pickTables(all []report.TableStatus, search string) []report.TableStatus {
	picked := slices.DeleteFunc(slices.Clone(all), func(table report.TableStatus) bool { return !mentions(search, table.Name) })
	slices.SortFunc(picked, func(a, b report.TableStatus) int {
		return cmp.Or(cmp.Compare(interest(b), interest(a)), cmp.Compare(a.Name, b.Name))
	})
	return picked
}

func interest(table report.TableStatus) int {
	switch {
	case table.Error != "":
		return 3
	case table.State != report.Copying:
		return 0
	case table.RowsCopied > 0:
		return 2
	default:
		return 1
	}
}
