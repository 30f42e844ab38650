package e2e

import (
	"net"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

// newOIDCServer picks its port first, since the provider must be told the public URL.
func newOIDCServer(t *testing.T, provider *testenv.OIDC) *server {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().String()
	s := prepareServer(t, "--database-url", testenv.TargetDB(t).URL, "--no-workers", "--listen", address, "--public-url", "http://"+address,
		"--oidc-issuer", provider.URL, "--oidc-client-id", testenv.OIDCClientID)
	s.Env = append(s.Env, "TAILRACE_OIDC_CLIENT_SECRET="+testenv.OIDCClientSecret)
	require.NoError(t, free.Close())
	s.Start(t)
	return s
}

func TestPeopleAndOrganizationsInTheBrowser(t *testing.T) {
	t.Parallel()
	provider := testenv.NewOIDC(t)
	s, b := newOIDCServer(t, provider), newBrowser(t)
	visit := func(path, name string) {
		b.Do(chromedp.Navigate(s.URL + path))
		b.CheckAccessibility(name)
	}
	shownLink := func(name string) string {
		b.Do(chromedp.WaitVisible(`.notice pre`))
		b.CheckAccessibility(name)
		return strings.TrimPrefix(b.Evaluate(`document.querySelector(".notice pre").textContent`), s.URL)
	}

	visit("/admin/organizations", "sign-in")
	b.Do(chromedp.SendKeys(`[name=email]`, adminEmail), chromedp.SendKeys(`[name=password]`, s.Password+"\r"),
		chromedp.SendKeys(`.fields [name=name]`, "analytics"), chromedp.SendKeys(`.fields [name=email]`, "lead@example.com\r"),
		chromedp.WaitVisible(`#confirm-yes`))
	b.AwaitText(`#confirm-title`, "Close connections to localhost?")
	b.CheckAccessibility("second-organization")
	b.Do(chromedp.Click(`#confirm-yes`))
	toAnalytics := shownLink("organizations")
	b.Do(chromedp.Navigate(s.URL+"/settings/members"), chromedp.SendKeys(`.fields [name=email]`, "lead@example.com\r"))
	toDefault := shownLink("members")
	b.Do(chromedp.Navigate(s.URL+"/admin/people"), chromedp.Click(`#accounts button`))
	visit(shownLink("people"), "reset")
	visit("/settings/account", "account")
	visit("/tokens", "tokens")
	visit("/settings/audit", "audit")
	visit("/admin/audit", "instance-log")
	visit("/jobs/absent", "not-found")
	visit("/sign-in/reset/spent", "link-gone")
	b.AwaitText(`h1`, "This link no longer works")

	provider.SignsIn("lead@example.com", nil)
	visit(toDefault, "invitation")
	b.Do(chromedp.Click(`#oidc`), chromedp.WaitVisible(`#account-menu`))
	b.Do(chromedp.Navigate(s.URL+toAnalytics), chromedp.Click(`form button`), chromedp.WaitVisible(`#account-menu`))

	// Another tab switches to default while this one shows a form for analytics.
	b.Do(chromedp.Navigate(s.URL+"/tokens"), chromedp.SendKeys(`#account-menu summary`, "\r"), chromedp.WaitVisible(`#account-menu > div`))
	b.CheckAccessibility("menu")
	b.Do(chromedp.KeyEvent(kb.Escape), chromedp.WaitReady(`#account-menu:not([open]) > :focus`))
	switchElsewhere := func() {
		b.Do(chromedp.Evaluate[chromedp.Void](`fetch("/settings/switch", {method: "POST", body: new URLSearchParams({organization: "default"})}).then(() => 0)`, chromedp.EvalAwaitPromise))
	}
	switchElsewhere()
	b.Do(chromedp.SendKeys(`.fields [name=name]`, "misplaced\r"), chromedp.WaitVisible(`.solo`))
	b.CheckAccessibility("switched")
	b.Do(chromedp.Click(`.solo form button`), chromedp.WaitVisible(`.settings .empty`))
	b.AwaitText(`#account-menu [aria-current=true]`, "analytics")
	assert.NotContains(t, s.CLI(t, "token", "list").OK(t), "misplaced")

	// A live page notices by itself.
	b.Do(chromedp.Navigate(s.URL))
	switchElsewhere()
	b.Do(chromedp.WaitVisible(`.solo`))
}

func TestTheOperatorIssuesAResetLink(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--no-workers")
	reset := func(email string) result {
		return tailrace(t, nil, "", "reset-password", email, "--data-dir", s.DataDir)
	}
	whileRunning := reset(adminEmail).OK(t)
	assert.Regexp(t, `^/sign-in/reset/\w+\n$`, whileRunning)
	s.Stop(t)
	assert.Contains(t, reset("nobody@example.com").Fails(t), "there is no account for nobody@example.com")

	s.DataDir = testenv.Dir(t)
	assert.Contains(t, reset(adminEmail).Fails(t), "--data-dir")
}
