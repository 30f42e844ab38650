package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"tailrace/internal/report"
)

// OrganizationHeader carries, on each request from htmx, the organization that the page was made for.
const OrganizationHeader = "Tailrace-Organization"

var roleNames = []string{"viewer", "editor", "admin"}

// Standing is where a person belongs, and what they may manage.
type Standing struct {
	Organizations                []string
	CanAdminister, InstanceAdmin bool
}

// MemberList is the content of the members page. Form is a refused invitation, and Created still has its link.
type MemberList struct {
	Members     []report.Member
	Invitations []report.Invitation
	Form        report.InvitationRequest
	Created     *report.Invitation
}

// OrganizationList is the content of the organizations page. Form is a refused request.
type OrganizationList struct {
	Organizations []report.Organization
	Form          report.OrganizationRequest
	Created       *report.NewOrganization
	// ClosesLoopback is set if one more would cut connections off from the server's own machine.
	ClosesLoopback bool
}

// People is the content of the page of all accounts. ResetLink has just been issued, if it is set.
type People struct {
	Accounts            []report.Account
	ResetFor, ResetLink string
}

// Account is the content of a person's own page.
type Account struct {
	HasPassword, Changed bool
	MinPassword          int
}

// Joining is the state of an invitation's page. OIDC names the provider, if there is one.
type Joining struct {
	report.Invitation
	Secret, SignedInAs, OIDC string
	MinPassword              int
	Problem                  *report.Problem
}

// AuditLog is a page of an organization's log or the instance's. Paged means that there are newer events.
type AuditLog struct {
	report.AuditPage
	Search          string
	Paged, Instance bool
}

func (l AuditLog) path() string {
	if l.Instance {
		return "/admin/audit"
	}
	return "/settings/audit"
}

func (l AuditLog) pathBefore(id int64) string {
	return l.path() + "?" + url.Values{"search": {l.Search}, "before": {strconv.FormatInt(id, 10)}}.Encode()
}

func (f Frame) belongsTo(organization string) bool {
	return slices.Contains(f.Organizations, organization)
}

// absolute completes a link that is only a path.
func (f Frame) absolute(link string) string {
	if strings.HasPrefix(link, "/") {
		return f.ServerURL + link
	}
	return link
}

func (f Frame) htmxHeaders() string {
	return `{"` + OrganizationHeader + `":` + strconv.Quote(f.Organization) + `}`
}

func oidcPath(parameter, value string) string {
	return "/sign-in/oidc?" + url.Values{parameter: {value}}.Encode()
}

func signInMethods(account report.Account) string {
	switch {
	case account.HasPassword && account.HasOIDC:
		return "Password, OIDC"
	case account.HasOIDC:
		return "OIDC"
	case account.HasPassword:
		return "Password"
	}
	return noValue
}
