package api

import (
	"context"

	"tailrace/internal/report"
	"tailrace/server/control"
)

type (
	memberInput struct {
		ID string `path:"member"`
	}
	roleInput struct {
		ID   string `path:"member"`
		Body report.RoleRequest
	}
	invitationInput struct {
		ID string `path:"invitation"`
	}
	auditInput struct {
		Search string `query:"search" doc:"Keep only the events that hold this text"`
		Before int64  `query:"before" minimum:"0" doc:"The older of the previous page"`
	}
	inviteInput       struct{ Body report.InvitationRequest }
	organizationInput struct{ Body report.OrganizationRequest }
)

func (a *api) registerPeople() {
	route(a, "GET /members", "list-members", "List the organization's people", listing(a.control.Members))
	route(a, "PUT /members/{member}", "set-role", "Change a member's role", a.setRole)
	route(a, "DELETE /members/{member}", "remove-member", "Remove a member, with their tokens and invitations", a.removeMember)
	route(a, "GET /invitations", "list-invitations", "List open invitations", listing(a.control.Invitations))
	route(a, "POST /invitations", "invite", "Invite someone; only this answer has the link", a.invite)
	route(a, "DELETE /invitations/{invitation}", "revoke-invitation", "Revoke an invitation", a.revokeInvitation)
	route(a, "GET /audit", "read-audit-log", "List who changed what, newest first", auditLog(a.control.AuditLog))
	route(a, "GET /instance/audit", "read-instance-audit-log", "List what happened to accounts, newest first", auditLog(a.control.InstanceAuditLog))
	route(a, "GET /organizations", "list-organizations", "List the instance's organizations", listing(a.control.Organizations))
	route(a, "POST /organizations", "create-organization", "Create an organization", a.createOrganization)
}

func (a *api) setRole(ctx context.Context, actor control.Actor, in *roleInput) (report.Member, error) {
	return a.control.SetRole(ctx, actor, in.ID, in.Body.Role)
}

func (a *api) removeMember(ctx context.Context, actor control.Actor, in *memberInput) (nothing, error) {
	return nothing{}, a.control.RemoveMember(ctx, actor, in.ID)
}

func (a *api) invite(ctx context.Context, actor control.Actor, in *inviteInput) (report.Invitation, error) {
	return a.control.Invite(ctx, actor, in.Body)
}

func (a *api) revokeInvitation(ctx context.Context, actor control.Actor, in *invitationInput) (nothing, error) {
	return nothing{}, a.control.RevokeInvitation(ctx, actor, in.ID)
}

func (a *api) createOrganization(ctx context.Context, actor control.Actor, in *organizationInput) (report.NewOrganization, error) {
	return a.control.CreateOrganization(ctx, actor, in.Body)
}

func auditLog[Out any](read func(context.Context, control.Actor, control.AuditQuery) (Out, error)) func(context.Context, control.Actor, *auditInput) (Out, error) {
	return func(ctx context.Context, actor control.Actor, in *auditInput) (Out, error) {
		return read(ctx, actor, control.AuditQuery{Search: in.Search, Before: in.Before})
	}
}
