package control

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

func TestOnlyRealChangesToDocumentsAreAudited(t *testing.T) {
	f, ctx := newFixture(t).withJob(), t.Context()
	f.patience = patience{} // there is no worker to wait for
	f.mustApply(ApplyOptions{}, job("j", "public.orders"))
	f.mustApply(ApplyOptions{DryRun: true}, job("j", "public.users"))
	require.False(t, f.try(ApplyOptions{}, job("j", "public.missing")).OK)
	_, err := f.Pause(ctx, f.admin, "j")
	require.NoError(t, err)
	_, err = f.DeleteJob(ctx, f.admin, "j", true)
	require.NoError(t, err)
	require.NoError(t, f.DeleteConnection(ctx, f.admin, "source"))

	page, err := f.AuditLog(ctx, f.admin, AuditQuery{})
	require.NoError(t, err)
	assert.Equal(t,
		[]string{"deleted connection source", "deleted job j", "paused job j", "created job j", "created connection target", "created connection source"},
		mapSlice(page.Events, func(event report.AuditEvent) string { return event.Action + " " + event.Subject }))
}
