package store

import (
	"encoding/json"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

func TestJobDraftsAreOwnBoundedAndSwept(t *testing.T) {
	ctx, db := t.Context(), testenv.TargetDB(t)
	s, err := Open(ctx, db.URL, []byte("a key of enough bytes"))
	require.NoError(t, err)
	t.Cleanup(s.Close)
	author, err := s.CreateOrganization(ctx, Founder{Organization: "acme", Email: "author@example.com"})
	require.NoError(t, err)
	stranger, err := s.CreateOrganization(ctx, Founder{Organization: "other", Email: "stranger@example.com"})
	require.NoError(t, err)

	for job := range maxJobDrafts + 1 {
		require.NoError(t, s.SaveJobDraft(ctx, author, strconv.Itoa(job), json.RawMessage(`{}`)))
	}
	_, err = s.JobDraft(ctx, author, "0")
	require.ErrorIs(t, err, ErrNotFound, "the oldest draft makes room")
	_, err = s.JobDraft(ctx, stranger, "1")
	require.ErrorIs(t, err, ErrNotFound)
	_, err = s.JobDraft(ctx, author, "1")
	require.NoError(t, err)

	db.Exec(`UPDATE job_drafts SET expires_at = now() WHERE job <> '2'`)
	_, err = s.JobDraft(ctx, author, "1")
	require.ErrorIs(t, err, ErrNotFound)
	require.NoError(t, s.sweep(ctx))
	assert.Equal(t, []string{"2"}, db.Rows(`SELECT job FROM job_drafts`))
}
