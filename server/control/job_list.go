package control

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tailrace/internal/report"
	"tailrace/store"
)

// rowsPerPage keeps a page that is fetched every two seconds small.
const rowsPerPage = 50

// JobQuery picks a page of the job list. The zero value is the first page of all jobs.
type JobQuery struct {
	// Search is part of the name of a job or of one of its connections.
	Search string
	Filter report.Filter
	Page   int
}

// JobList lists the organization's jobs, trouble first. It reads no table's status.
func (c *Control) JobList(ctx context.Context, actor Actor, query JobQuery) (report.JobList, error) {
	if err := actor.require(store.Viewer); err != nil {
		return report.JobList{}, err
	}
	if !slices.Contains(report.Filters, query.Filter) {
		return report.JobList{}, invalid("there is no filter %q; choose one of %q", query.Filter, report.Filters[1:])
	}
	glances, err := c.store.Glances(ctx, actor.OrgID)
	if err != nil {
		return report.JobList{}, err
	}
	var list report.JobList
	glances, list.Counts = c.pickJobs(glances, query)
	glances, list.Page = pageOf(glances, query.Page)
	recent, err := c.store.Histories(ctx, actor.OrgID, mapSlice(glances, func(g store.Glance) string { return g.ID }), report.Spans[0])
	if err != nil {
		return report.JobList{}, err
	}
	list.Jobs = make([]report.Summary, len(glances))
	for i, g := range glances {
		list.Jobs[i] = report.Summary{
			Status: g.Status, Source: g.Spec.Source.Connection, Target: g.Spec.Target.Connection, TableCount: g.TableCount, Recent: recent[i],
		}
	}
	return list, nil
}

// pickJobs gives the jobs their statuses as people should see them.
func (c *Control) pickJobs(all []store.Glance, query JobQuery) (picked []store.Glance, counts map[report.Filter]int) {
	counts = map[report.Filter]int{}
	for _, g := range all {
		if !mentions(query.Search, g.Name, g.Spec.Source.Connection, g.Spec.Target.Connection) {
			continue
		}
		g.Status = c.overview(g.Observation).Status
		for _, filter := range report.Filters {
			if filter.Matches(g.Status) {
				counts[filter]++
			}
		}
		if query.Filter.Matches(g.Status) {
			picked = append(picked, g)
		}
	}
	slices.SortStableFunc(picked, func(a, b store.Glance) int { return cmp.Compare(b.Status.Urgency(), a.Status.Urgency()) })
	return picked, counts
}

func mentions(search string, names ...string) bool {
	search = strings.ToLower(strings.TrimSpace(search))
	return search == "" || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), search) })
}

// pageOf gives the nearest page that exists, since a live list can shrink under its reader.
func pageOf[T any](items []T, number int) ([]T, report.Page) {
	number = max(1, min(number, (len(items)+rowsPerPage-1)/rowsPerPage))
	return items[(number-1)*rowsPerPage : min(number*rowsPerPage, len(items))],
		report.Page{Number: number, Size: rowsPerPage, Total: len(items)}
}
