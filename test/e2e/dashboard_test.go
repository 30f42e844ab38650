package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"tailrace/test/testenv"
)

func TestTheDashboardUpdatesLive(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--database-url", testenv.TargetDB(t).URL)
	b := newBrowser(t)
	b.Do(
		chromedp.Navigate(s.URL),
		chromedp.SendKeys(`input[name=email]`, adminEmail),
		chromedp.SendKeys(`input[name=password]`, s.Password),
		chromedp.Click(`form button`),
		chromedp.WaitVisible(`#live`))

	b.Evaluate(`window.sameLoad = true`)
	j := startCounting(t, s)
	row := "#job-" + j.Name
	b.AwaitText(row+" .badge", "Streaming")
	assert.Equal(t, "true", b.Evaluate(`window.sameLoad`), "the job list was loaded again")

	b.CheckAccessibility("jobs")
	b.Do(chromedp.Click(row+" a"), chromedp.WaitVisible(`#job-tables`))
	b.Evaluate(`window.sameLoad = true`)
	b.AwaitText(`#job-tables tbody th`, "public.counted")
	b.AwaitText(`#job-tables [data-label=Copied]`, "1")
	j.countOn()
	b.AwaitText(`#job-tables [data-label=Inserts]`, "10")
	j.Run("pause")
	b.AwaitText(`#job-heading .badge`, "Paused")
	assert.Equal(t, "true", b.Evaluate(`window.sameLoad`), "the job page was loaded again")
}
