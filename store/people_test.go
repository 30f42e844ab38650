package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThereIsOnlyOneFirstAdmin(t *testing.T) {
	_, err := newFixture(t).CreateFirstAdmin(t.Context(), Founder{Organization: "late", Email: "late@example.com"})
	require.ErrorIs(t, err, ErrConflict)
}

func TestTokenHasTheLesserOfItsRoleAndItsOwners(t *testing.T) {
	f := newFixture(t)
	_, err := f.CreateToken(t.Context(), f.admin, NewToken{Name: "ci", Role: Editor, Secret: "the-secret"})
	require.NoError(t, err)
	assert.NotContains(t, f.db.Value(`SELECT t::text || encode(hash, 'escape') FROM api_tokens t`), "the-secret")

	member, err := f.MemberByToken(t.Context(), "the-secret")
	require.NoError(t, err)
	assert.Equal(t, Editor, member.Role)

	f.db.Exec(`UPDATE memberships SET role = 'viewer'`)
	member, err = f.MemberByToken(t.Context(), "the-secret")
	require.NoError(t, err)
	assert.Equal(t, Viewer, member.Role)

	f.db.Exec(`DELETE FROM memberships`)
	_, err = f.MemberByToken(t.Context(), "the-secret")
	require.ErrorIs(t, err, ErrNotFound)
}

func TestExpiredCredentialsAreRefusedAndSwept(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	_, err := f.CreateToken(ctx, f.admin, NewToken{Name: "old", Role: Admin, Secret: "s", ExpiresAt: new(time.Now().Add(-time.Hour))})
	require.NoError(t, err)
	require.NoError(t, f.CreateSession(ctx, f.admin, "s", -time.Hour))
	require.NoError(t, f.CreateLink(ctx, SignInLink, "s", f.admin.UserID, -time.Hour))

	_, err = f.MemberByToken(ctx, "s")
	require.ErrorIs(t, err, ErrNotFound)
	_, err = f.MemberBySession(ctx, "s")
	require.ErrorIs(t, err, ErrNotFound)
	_, err = f.UseLink(ctx, SignInLink, "s")
	require.ErrorIs(t, err, ErrNotFound)

	require.NoError(t, f.sweep(ctx))
	assert.Empty(t, f.db.Rows(`SELECT hash FROM sessions UNION ALL SELECT hash FROM links`))
}

func TestLinkWorksOnceAndForOnePurpose(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	require.NoError(t, f.CreateLink(ctx, SignInLink, "s", f.admin.UserID, time.Hour))
	require.ErrorIs(t, f.CheckLink(ctx, SetupLink, "s"), ErrNotFound)

	email, err := f.UseLink(ctx, SignInLink, "s")
	require.NoError(t, err)
	assert.Equal(t, f.admin.Email, email)

	_, err = f.UseLink(ctx, SignInLink, "s")
	require.ErrorIs(t, err, ErrNotFound)
}
