package pages

import (
	"github.com/labstack/echo/v4"

	"tailrace/server/control"
)

// registerEntrances adds the pages that need no session.
func (p pages) registerEntrances(e *echo.Echo) {
	form := func(path string, show, take echo.HandlerFunc) {
		e.GET(path, show)
		e.POST(path, take, acceptForm)
	}
	form(signInPath, p.signInForm, p.signIn)
	form(control.SetupPrefix+":link", p.setupForm, p.setUp)
	form(control.ResetPrefix+":link", p.resetForm, p.reset)
	form(control.InvitationPrefix+":link", p.invitationForm, p.join)
	e.GET(control.SignInPrefix+":link", p.signInByLink)
	e.GET("/sign-in/oidc", p.beginOIDC)
	e.GET(control.OIDCCallbackPath, p.finishOIDC)
}

func (p pages) registerSettings(e *echo.Echo) {
	// These two mean the same in any organization, so they also work from a tab that was left behind.
	e.POST("/sign-out", p.asPerson(p.signOut), acceptForm)
	e.POST(switchPath, p.asPerson(p.switchOrganization), acceptForm)

	get := func(path string, handle memberHandler) { e.GET(path, p.asMember(handle)) }
	post := func(path string, handle memberHandler) { e.POST(path, p.asMember(handle), acceptForm) }
	get(switchPath, p.switched)
	get(membersPath, p.members)
	post(membersPath+"/:member/role", p.setRole)
	post(membersPath+"/:member/remove", p.removeMember)
	post(membersPath, p.invite)
	post("/settings/invitations/:invitation/revoke", p.revokeInvitation)
	get("/settings/audit", p.auditLog)
	get(accountPath, p.account)
	post(accountPath, p.changePassword)
	get("/admin/organizations", p.organizations)
	post("/admin/organizations", p.createOrganization)
	get("/admin/people", p.people)
	post("/admin/people", p.issueResetLink)
	get("/admin/audit", p.instanceAuditLog)
}
