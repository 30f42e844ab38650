package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"tailrace/test/testenv"
)

func TestTheDashboardUpdatesLive(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--database-url", testenv.TargetDB(t).URL)
	b := openDashboard(t, s, "/")

	b.Evaluate(`window.sameLoad = true`)
	j := newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t))
	j.Source.Exec(`CREATE TABLE counted (id serial PRIMARY KEY); INSERT INTO counted DEFAULT VALUES;
		CREATE TABLE "<b>""שלום'" (id int PRIMARY KEY);
		DO $$BEGIN FOR i IN 1..10 LOOP EXECUTE format('CREATE TABLE t%s (id int PRIMARY KEY)', i); END LOOP; END$$`)
	j.Apply()
	row := "#job-" + j.Name
	b.AwaitText(row+" .badge", "Streaming")
	assert.Equal(t, "true", b.Evaluate(`window.sameLoad`), "the job list was loaded again")

	b.Do(chromedp.Click(row+" a"), chromedp.WaitVisible(`#job-tables`))
	b.Evaluate(`window.sameLoad = true`)
	b.AwaitText(`#job-tables tbody th bdi`, `public."<b>""שלום'"`)

	b.Do(chromedp.SendKeys(`#find-table input`, "coun"))
	b.AwaitText(`#job-tables tbody th`, "public.counted")
	b.AwaitText(`#job-tables [data-label=Copied]`, "1")
	b.Evaluate(`document.querySelector("#more").open = true`)
	j.countOn()
	b.AwaitText(`#job-tables [data-label=Inserts]`, "10")
	assert.Equal(t, "coun", b.Evaluate(`document.activeElement.value`), "an update took the focus or the text")
	assert.Equal(t, "true", b.Evaluate(`document.querySelector("#more").open`), "an update closed the menu")

	b.Do(chromedp.Click(`#job-charts a[href*="1w"]`))
	b.AwaitText(`.chart .ends span`, "1 week ago")
	assert.Equal(t, "?span=1w&table=coun", b.Evaluate(`location.search`))
	b.Do(chromedp.SendKeys(`.chart`, kb.ArrowLeft))
	assert.Regexp(t, ` at \w+.* UTC$`, b.Evaluate(`document.querySelector(".chart output").value`))
	b.CheckAccessibility("job")

	j.Run("pause")
	b.awaitLive(`#job-heading .badge`, "Paused")
	assert.Equal(t, "true", b.Evaluate(`window.sameLoad`), "the job page was loaded again")

	b.Do(chromedp.Click(`#job-events header a`))
	b.AwaitText(`h1`, "Events of "+j.Name)
	b.CheckAccessibility("job-events")
}
