package pages

import (
	"context"
	"strconv"

	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/server/control"
	"tailrace/web"
)

func (p pages) organizations(c echo.Context, actor control.Actor) error {
	return p.showOrganizations(c, actor, web.OrganizationList{}, nil)
}

func (p pages) createOrganization(c echo.Context, actor control.Actor) error {
	request := report.OrganizationRequest{Name: c.FormValue("name"), AdminEmail: c.FormValue("email")}
	created, err := p.control.CreateOrganization(c.Request().Context(), actor, request)
	if err != nil {
		return p.showOrganizations(c, actor, web.OrganizationList{Form: request}, err)
	}
	actor.Organizations = append(actor.Organizations, created.Name)
	return p.showOrganizations(c, actor, web.OrganizationList{Created: &created}, nil)
}

func (p pages) showOrganizations(c echo.Context, actor control.Actor, list web.OrganizationList, failure error) (err error) {
	if list.Organizations, err = p.control.Organizations(c.Request().Context(), actor); err != nil {
		return err
	}
	if list.ClosesLoopback, err = p.control.NewOrganizationClosesLoopback(c.Request().Context(), actor); err != nil {
		return err
	}
	frame, status := p.frame(c, actor, failure)
	return render(c, status, web.OrganizationsPage(frame, list))
}

func (p pages) people(c echo.Context, actor control.Actor) error {
	return p.showPeople(c, actor, web.People{}, nil)
}

func (p pages) issueResetLink(c echo.Context, actor control.Actor) error {
	link, err := p.control.IssueResetLink(c.Request().Context(), actor, c.FormValue("email"))
	return p.showPeople(c, actor, web.People{ResetFor: c.FormValue("email"), ResetLink: link}, err)
}

func (p pages) showPeople(c echo.Context, actor control.Actor, people web.People, failure error) (err error) {
	if people.Accounts, err = p.control.Accounts(c.Request().Context(), actor); err != nil {
		return err
	}
	frame, status := p.frame(c, actor, failure)
	return render(c, status, web.PeoplePage(frame, people))
}

func (p pages) auditLog(c echo.Context, actor control.Actor) error {
	return p.showAuditLog(c, actor, p.control.AuditLog, false)
}

func (p pages) instanceAuditLog(c echo.Context, actor control.Actor) error {
	return p.showAuditLog(c, actor, p.control.InstanceAuditLog, true)
}

type auditReader func(context.Context, control.Actor, control.AuditQuery) (report.AuditPage, error)

func (p pages) showAuditLog(c echo.Context, actor control.Actor, read auditReader, instance bool) error {
	before, _ := strconv.ParseInt(c.QueryParam("before"), 10, 64) // anything else shows the newest page
	query := control.AuditQuery{Search: c.QueryParam("search"), Before: before}
	page, err := read(c.Request().Context(), actor, query)
	if err != nil {
		return err
	}
	frame, status := p.frame(c, actor, nil)
	return render(c, status, web.AuditPage(frame, web.AuditLog{AuditPage: page, Search: query.Search, Paged: before != 0, Instance: instance}))
}
