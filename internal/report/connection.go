package report

import "time"

// Findings is what came of checking one connection. A mistake in the document is a check named after its field.
type Findings struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// ConnectionStatus says how a connection is doing, who made it and what depends on it.
type ConnectionStatus struct {
	Name      string     `json:"name"`
	Check     *Check     `json:"check,omitempty" doc:"The latest test, made when it was saved or since"`
	CheckedAt *time.Time `json:"checked_at,omitempty"`
	Stale     bool       `json:"stale" doc:"No test was made in the last 15 minutes"`
	UsedBy    []string   `json:"used_by" doc:"The names of its jobs"`
	CreatedBy string     `json:"created_by,omitempty"`
	CreatedAt time.Time  `json:"created_at"`
	Applied   bool       `json:"applied" doc:"It was created by apply"`
}

// ConnectionPassword is the body of POST /api/v1/connections/{name}/password.
type ConnectionPassword struct {
	Password string `json:"password"`
}
