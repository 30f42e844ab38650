package pages

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/server/control"
	"tailrace/web"
)

const membersPath = "/settings/members"

func (p pages) members(c echo.Context, actor control.Actor) error {
	return p.showMembers(c, actor, web.MemberList{}, nil)
}

// invite answers with the page itself, since a redirect would have to carry the link.
func (p pages) invite(c echo.Context, actor control.Actor) error {
	request := report.InvitationRequest{Email: c.FormValue("email"), Role: c.FormValue("role")}
	created, err := p.control.Invite(c.Request().Context(), actor, request)
	if err != nil {
		return p.showMembers(c, actor, web.MemberList{Form: request}, err)
	}
	return p.showMembers(c, actor, web.MemberList{Created: &created}, nil)
}

func (p pages) revokeInvitation(c echo.Context, actor control.Actor) error {
	return p.backToMembers(c, actor, p.control.RevokeInvitation(c.Request().Context(), actor, c.Param("invitation")))
}

func (p pages) setRole(c echo.Context, actor control.Actor) error {
	_, err := p.control.SetRole(c.Request().Context(), actor, c.Param("member"), c.FormValue("role"))
	return p.backToMembers(c, actor, err)
}

func (p pages) removeMember(c echo.Context, actor control.Actor) error {
	err := p.control.RemoveMember(c.Request().Context(), actor, c.Param("member"))
	if err == nil && c.Param("member") == actor.UserID {
		return c.Redirect(http.StatusSeeOther, "/")
	}
	return p.backToMembers(c, actor, err)
}

func (p pages) backToMembers(c echo.Context, actor control.Actor, failure error) error {
	if failure != nil {
		return p.showMembers(c, actor, web.MemberList{}, failure)
	}
	return c.Redirect(http.StatusSeeOther, membersPath)
}

func (p pages) showMembers(c echo.Context, actor control.Actor, list web.MemberList, failure error) (err error) {
	ctx := c.Request().Context()
	if list.Members, err = p.control.Members(ctx, actor); err != nil {
		return err
	}
	if actor.CanAdminister() {
		if list.Invitations, err = p.control.Invitations(ctx, actor); err != nil {
			return err
		}
	}
	frame, status := p.frame(c, actor, failure)
	return render(c, status, web.MembersPage(frame, list))
}
