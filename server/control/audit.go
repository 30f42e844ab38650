package control

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"tailrace/internal/report"
	"tailrace/store"
)

const (
	auditPageSize   = 50
	maxAuditSubject = 300
	auditTimeout    = 5 * time.Second
)

// audit records a change that has been made, to be read as a sentence: the actor "paused job" "shop".
// The subject is a name, never a secret, a URL or a document.
func (c *Control) audit(ctx context.Context, actor Actor, action, subject string) {
	c.record(ctx, actor.OrgID, report.AuditEvent{Actor: actor.Email, Token: actor.tokenName, Action: action, Subject: subject})
}

// auditInstance records what happens to accounts, which is no organization's business.
func (c *Control) auditInstance(ctx context.Context, who, action, subject string) {
	c.record(ctx, store.InstanceLog, report.AuditEvent{Actor: who, Action: action, Subject: subject})
}

// record outlasts the request, and cannot fail it: the change stands either way.
func (c *Control) record(ctx context.Context, log string, event report.AuditEvent) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), auditTimeout)
	defer cancel()
	event.Subject = fmt.Sprintf("%.*s", maxAuditSubject, storable(event.Subject))
	if err := c.store.RecordAuditEvent(ctx, log, event); err != nil {
		c.log.ErrorContext(ctx, "a change is missing from the audit log",
			"log", log, "actor", event.Actor, "action", event.Action, "subject", event.Subject, "error", err)
	}
}

func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

func (c *Control) auditApplied(ctx context.Context, actor Actor, applied report.Applied) {
	for _, result := range applied.Results {
		if result.Action != report.Unchanged {
			c.audit(ctx, actor, cmp.Or(actor.intent, string(result.Action))+" "+strings.ToLower(result.Kind), result.Name)
		}
	}
}

// AuditQuery picks a page of an audit log. The zero value is the newest one.
type AuditQuery struct {
	Search string
	Before int64
}

// AuditLog lists who changed what in the organization.
func (c *Control) AuditLog(ctx context.Context, actor Actor, query AuditQuery) (report.AuditPage, error) {
	if err := actor.require(store.Admin); err != nil {
		return report.AuditPage{}, err
	}
	return c.auditPage(ctx, actor.OrgID, query)
}

func (c *Control) auditPage(ctx context.Context, log string, query AuditQuery) (report.AuditPage, error) {
	search := storable(strings.TrimSpace(query.Search))
	events, err := c.store.AuditEvents(ctx, log, search, cmp.Or(query.Before, math.MaxInt64), auditPageSize+1)
	if len(events) <= auditPageSize {
		return report.AuditPage{Events: events}, err
	}
	return report.AuditPage{Events: events[:auditPageSize], Older: events[auditPageSize-1].ID}, nil
}
