package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"tailrace/test/testenv"
)

// openDashboard signs in as the server's administrator, and ends on the live page at the path.
func openDashboard(t *testing.T, s *server, path string) browser {
	t.Helper()
	b := newBrowser(t)
	b.Do(
		chromedp.Navigate(s.URL+path),
		chromedp.SendKeys(`input[name=email]`, adminEmail),
		chromedp.SendKeys(`input[name=password]`, s.Password),
		chromedp.Click(`form button`),
		chromedp.WaitVisible(`#live`))
	return b
}

// awaitLive waits until the element mentions the text. It asks for updates rather than wait two seconds for each.
func (b browser) awaitLive(selector, text string) {
	b.t.Helper()
	look := fmt.Sprintf(`(window.htmx?.trigger("#live", "refresh"), document.querySelector(%q)?.textContent)`, selector)
	testenv.Await(b.t, selector+" to mention "+text, func() bool {
		shown, err := chromedp.Run(b.tab, chromedp.Evaluate[string](look)) // it fails while a page is loading
		return err == nil && strings.Contains(shown, text)
	})
}

// act presses the form's button, and returns once the next page has loaded. If the action has to be confirmed,
// warning is part of what the dialog says.
func (b browser) act(form, warning string) {
	b.t.Helper()
	b.Evaluate(`window.acting = true`)
	b.Do(chromedp.Click(form + " button"))
	if warning != "" {
		b.Do(chromedp.WaitVisible(`#confirm-yes`))
		assert.Contains(b.t, b.Evaluate(`document.querySelector("#confirm").textContent`), warning)
		b.Do(chromedp.Click(`#confirm-yes`))
	}
	testenv.Await(b.t, "the page after "+form, func() bool {
		loaded, err := chromedp.Run(b.tab, chromedp.Evaluate[bool](`!window.acting && document.readyState === "complete"`))
		return err == nil && loaded
	})
}

func TestAJobIsRunFromItsPage(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--database-url", testenv.TargetDB(t).URL)
	j := startCounting(t, s)
	j.countOn()
	j.Wait()
	b := openDashboard(t, s, "/jobs/"+j.Name)
	const slots = `SELECT count(*) FROM pg_replication_slots WHERE database = current_database()`

	j.Target.Exec(`DELETE FROM counted WHERE id = 7`)
	b.act("#verify", "")
	b.awaitLive("#job-verification", "(7) is missing from the target")
	b.CheckAccessibility("job-differs")
	b.act("#job-verification .finding", "merges the differences")
	j.Wait()
	b.act("#verify", "")
	b.awaitLive("#job-verification", "Source and target agree")
	b.act("#dismiss", "")
	assert.Equal(t, "null", b.Evaluate(`document.querySelector("#job-verification")`))

	b.act("#pause", "WAL will pile up")
	b.awaitLive("#job-growth", "The job is not reading")
	b.CheckAccessibility("job-paused")
	b.act("#release-now", "copies every table again")
	assert.Equal(t, "0", j.Source.Value(slots))
	b.act("#resume", "")
	j.Wait()

	assert.Regexp(t, `(?s)admin@example.com: Created the job.*first copy of 1 table\s+public.counted.*not every table agrees`+
		`.*again: a person asked for it.*admin@example.com: Paused the job.*slot was dropped.*Resumed the job.*has a new replication slot`,
		j.Run("events"))

	b.Do(chromedp.Click(`#more summary`))
	b.CheckAccessibility("job-menu")
	b.act("#delete", "charts and events are lost")
	b.awaitLive("#live", "Start your first job")
	assert.Equal(t, "0", j.Source.Value(slots))
	b.CheckAccessibility("jobs-empty")
}
