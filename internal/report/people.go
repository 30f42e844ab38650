package report

import "time"

// AuditEvent is one change that somebody made.
type AuditEvent struct {
	ID      int64     `json:"id"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor" doc:"An email address, or operator"`
	Token   string    `json:"token,omitempty" doc:"The name of the API token that was used"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
}

// AuditPage is part of an audit log, newest first.
type AuditPage struct {
	Events []AuditEvent `json:"events"`
	Older  int64        `json:"older,omitempty" doc:"Pass it as before to get the next page"`
}

// Member is a person in an organization.
type Member struct {
	ID       string    `json:"id"`
	Email    string    `json:"email"`
	Role     string    `json:"role"`
	JoinedAt time.Time `json:"joined_at"`
}

// RoleRequest is the body of PUT /api/v1/members/{id}.
type RoleRequest struct {
	Role string `json:"role" enum:"admin,editor,viewer"`
}

// Invitation lets one person join an organization. Link is set only in the answer that creates it.
type Invitation struct {
	ID           string    `json:"id"`
	Organization string    `json:"organization"`
	Email        string    `json:"email"`
	Role         string    `json:"role"`
	InvitedBy    string    `json:"invited_by"`
	ExpiresAt    time.Time `json:"expires_at"`
	Link         string    `json:"link,omitempty" doc:"Only a path, unless the server has a public URL"`
}

// InvitationRequest is the body of POST /api/v1/invitations.
type InvitationRequest struct {
	Email string `json:"email"`
	Role  string `json:"role" enum:"admin,editor,viewer"`
}

// Organization is what the instance's administrator sees of one.
type Organization struct {
	Name      string    `json:"name"`
	Members   int       `json:"members"`
	CreatedAt time.Time `json:"created_at"`
}

// OrganizationRequest is the body of POST /api/v1/organizations.
type OrganizationRequest struct {
	Name       string `json:"name"`
	AdminEmail string `json:"admin_email,omitempty" doc:"Somebody to invite as its admin"`
}

// NewOrganization is the answer that creates one.
type NewOrganization struct {
	Name       string      `json:"name"`
	Invitation *Invitation `json:"invitation,omitempty"`
}

// Account is what the instance's administrator sees of a person.
type Account struct {
	Email         string
	Organizations []string
	InstanceAdmin bool
	HasPassword   bool
	HasOIDC       bool
}
