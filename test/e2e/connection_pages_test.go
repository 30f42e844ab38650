package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"tailrace/test/testenv"
)

// connectionPages drives the Connections section.
type connectionPages struct{ browser }

func (b connectionPages) fill(fields map[string]string) {
	for name, value := range fields {
		b.Evaluate(fmt.Sprintf(`document.querySelector("main [name='%s']").value = %q`, name, value))
	}
}

// awaitWords outlasts a navigation, during which the page cannot be asked.
func (b connectionPages) awaitWords(selector, words string) {
	b.t.Helper()
	query := fmt.Sprintf(`document.readyState == "complete" && document.querySelector(%q)?.textContent || ""`, selector)
	testenv.Await(b.t, selector+" to say "+words, func() bool {
		text, _ := chromedp.Run(b.tab, chromedp.Evaluate[string](query))
		return strings.Contains(text, words)
	})
}

func (b connectionPages) press(button, selector, words string) {
	b.t.Helper()
	b.Do(chromedp.Click(button))
	b.awaitWords(selector, words)
}

func TestAConnectionsLifeInTheBrowser(t *testing.T) {
	t.Parallel()
	store, db, bastion := testenv.TargetDB(t), testenv.SourceDB(t), testenv.NewSSHServer(t)
	s := newServer(t, "--database-url", store.URL)
	b := connectionPages{newBrowser(t)}
	b.Do(chromedp.Navigate(s.URL + "/connections"))
	b.fill(map[string]string{"email": adminEmail, "password": s.Password})
	b.press(`form button`, "main", "No connections yet")
	b.CheckAccessibility("connections-empty")

	const save, findings = `.connection-form .primary`, "#connection-findings"
	b.press(`main a.primary`, "h1", "New connection")
	b.CheckAccessibility("connection-new")
	const hostile = "<img src=x onerror=alert(1)>\"'\u202eשלום"
	url := behindBastion(strings.Replace(db.URL, db.Role+":"+db.Password+"@", "", 1))
	b.fill(map[string]string{
		"name": "shop", "url": url, "user": hostile, "password": db.Password,
		"ssh.host": bastion.Address, "ssh.user": bastion.User, "ssh.private_key": bastion.PrivateKey,
	})
	b.press(save, findings, "Host key: is required")
	b.awaitWords("details[open]:has(#connection-ssh-host_key[aria-invalid]:focus)", "SSH tunnel")
	b.CheckAccessibility("connection-mistake")
	b.fill(map[string]string{"ssh.host_key": bastion.HostKey})
	b.press(save, findings, hostile)
	assert.Equal(t, "0", b.Evaluate(`document.querySelectorAll("main img, [aria-invalid]").length`))
	b.fill(map[string]string{"user": db.Role})
	b.press(`[name=test]`, findings, "Connected to "+db.Name)
	assert.Equal(t, "0", store.Value(`SELECT count(*) FROM connections`))
	b.press(save, "#connection-health", "Working")

	b.press(`a[href$="/edit"]`, "h1", "Edit shop")
	assert.NotRegexp(t, db.Password+"|"+strings.Split(bastion.PrivateKey, "\n")[1], b.Evaluate(`document.documentElement.outerHTML`))
	b.fill(map[string]string{"ssh.user": "root"})
	b.press(save, findings, "give the password and ssh.private_key again")
	b.CheckAccessibility("connection-edit")
	b.fill(map[string]string{"ssh.user": bastion.User, "url": strings.TrimSuffix(url, "?sslmode=disable"), "sslmode": "prefer"})
	b.press(save, "main", "The changes are saved")

	db.Admin().Exec(`ALTER ROLE ` + db.Role + ` PASSWORD 'rotated'`)
	b.press(`#connection-test button`, "#connection-health", "password authentication failed")
	b.CheckAccessibility("connection-failing")
	b.fill(map[string]string{"password": "rotated"})
	b.press(`.rotation button`, "main", "The new password is saved")

	j := startCounting(t, s)
	store.Exec(`UPDATE connection_checks SET checked_at = now() - interval '1 day' FROM connections c WHERE c.id = connection_id AND name = 'shop'`)
	b.press(`nav a[href="/connections"]`, "[data-connection=shop] .badge", "Working")
	b.awaitWords("[data-connection="+j.Name+"-source] .used-by", j.Name)
	b.CheckAccessibility("connections")
	b.press("[data-connection="+j.Name+"-source] th a", "main", "cannot be deleted while a job uses it")
	b.CheckAccessibility("connection-in-use")

	b.Do(chromedp.Navigate(s.URL + "/connections/shop"))
	b.press(`#connection-delete button`, "#confirm[open]", "Delete shop?")
	b.press(`#confirm-yes`, "h1", "Connections")
	assert.Equal(t, "0", store.Value(`SELECT count(*) FROM connections WHERE name = 'shop'`))
}
