package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"tailrace/internal/report"
	"tailrace/store"
)

// organizationName is safe as the name of a directory.
var organizationName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

// SwitchOrganization moves the session to another of its person's organizations.
func (c *Control) SwitchOrganization(ctx context.Context, session, name string) error {
	return ifNotFound(c.store.MoveSession(ctx, session, storable(name)),
		Problem(http.StatusNotFound, fmt.Sprintf("you belong to no organization named %q", name)))
}

// Organizations lists all of the instance's.
func (c *Control) Organizations(ctx context.Context, actor Actor) ([]report.Organization, error) {
	if err := actor.requireInstanceAdmin(); err != nil {
		return nil, err
	}
	return c.store.Organizations(ctx)
}

// NewOrganizationClosesLoopback reports whether creating one would cut connections off from the server's own machine.
func (c *Control) NewOrganizationClosesLoopback(ctx context.Context, actor Actor) (bool, error) {
	if err := actor.requireInstanceAdmin(); err != nil {
		return false, err
	}
	return c.store.LoopbackWouldClose(ctx)
}

// CreateOrganization makes the actor its first admin, and invites a second if the request names one.
func (c *Control) CreateOrganization(ctx context.Context, actor Actor, request report.OrganizationRequest) (report.NewOrganization, error) {
	if err := actor.requireInstanceAdmin(); err != nil {
		return report.NewOrganization{}, err
	}
	request, err := normalOrganization(request)
	if err != nil {
		return report.NewOrganization{}, err
	}
	founder := actor
	founder.Member, err = c.store.AddOrganization(ctx, request.Name, actor.UserID)
	if errors.Is(err, store.ErrConflict) {
		err = Problem(http.StatusConflict, fmt.Sprintf("there is an organization named %q already", request.Name))
	}
	if err != nil {
		return report.NewOrganization{}, err
	}
	event := report.AuditEvent{Actor: actor.Email, Token: actor.tokenName, Action: "created organization", Subject: request.Name}
	c.record(ctx, store.InstanceLog, event)
	c.record(ctx, founder.OrgID, event)
	if request.AdminEmail == "" || request.AdminEmail == actor.Email {
		return report.NewOrganization{Name: request.Name}, nil
	}
	invitation, err := c.Invite(ctx, founder, report.InvitationRequest{Email: request.AdminEmail, Role: string(store.Admin)})
	return report.NewOrganization{Name: request.Name, Invitation: &invitation}, err
}

func normalOrganization(request report.OrganizationRequest) (_ report.OrganizationRequest, err error) {
	if request.Name = strings.TrimSpace(request.Name); !organizationName.MatchString(request.Name) {
		return request, invalid("an organization's name has 1 to 40 lower-case letters, digits, - and _, and starts with a letter or digit")
	}
	if request.AdminEmail != "" {
		request.AdminEmail, err = normalEmail(request.AdminEmail)
	}
	return request, err
}

// Accounts lists everyone on the instance.
func (c *Control) Accounts(ctx context.Context, actor Actor) ([]report.Account, error) {
	if err := actor.requireInstanceAdminInPerson(); err != nil {
		return nil, err
	}
	return c.store.Accounts(ctx)
}

// InstanceAuditLog lists what has happened to accounts, and which organizations were created.
func (c *Control) InstanceAuditLog(ctx context.Context, actor Actor, query AuditQuery) (report.AuditPage, error) {
	if err := actor.requireInstanceAdmin(); err != nil {
		return report.AuditPage{}, err
	}
	return c.auditPage(ctx, store.InstanceLog, query)
}

var errNotInstanceAdmin = Problem(http.StatusForbidden, "only the instance's administrator may do this")

// requireInstanceAdmin accepts a token of theirs only if it has the admin role.
func (a Actor) requireInstanceAdmin() error {
	switch {
	case !a.InstanceAdmin:
		return errNotInstanceAdmin
	case a.viaToken():
		return a.require(store.Admin)
	}
	return nil
}

func (a Actor) requireInstanceAdminInPerson() error {
	if !a.InstanceAdmin || a.viaToken() {
		return errNotInstanceAdmin
	}
	return nil
}
