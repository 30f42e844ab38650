package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"tailrace/test/testenv"
)

// wizard drives the job wizard as a person would, on a server that has never been started before.
type wizard struct {
	browser
	*job
}

// firstStart follows the set-up link, and ends on the wizard's first step.
func firstStart(t *testing.T, sourceSQL string) wizard {
	t.Helper()
	s := prepareServer(t, "--database-url", testenv.TargetDB(t).URL)
	s.Env = nil
	s.Start(t)
	w := wizard{newBrowser(t), newJobOn(t, s, testenv.SourceDB(t), testenv.TargetDB(t))}
	w.Source.Exec(sourceSQL)
	w.Do(chromedp.Navigate(s.Printed(t, `http://\S+/setup/\S+`)))
	w.CheckAccessibility("setup")
	w.Do(
		chromedp.SendKeys(`input[name=email]`, adminEmail),
		chromedp.SendKeys(`input[name=password]`, s.Password),
		chromedp.Click(`form button`))
	w.click(`a[href="/jobs/new"]`)
	w.onStep("Source")
	return w
}

// awaitTrue outlasts a page that is replaced while it is being asked.
func (w wizard) awaitTrue(expression string) {
	w.browser.t.Helper()
	testenv.Await(w.browser.t, expression, func() bool {
		value, err := chromedp.Run(w.tab, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if w.tab.Err() != nil {
			w.browser.t.Fatalf("the browser ended while waiting for %s", expression)
		}
		return err == nil && value
	})
}

// settled waits until the element shows the text and the server has answered every change.
func (w wizard) settled(selector, text string) {
	w.browser.t.Helper()
	w.awaitTrue(fmt.Sprintf(`document.querySelector(%q)?.textContent.includes(%q) &&
		document.querySelector("#wizard:not([data-busy]) #wizard-form[data-htmx-powered]")`, selector, text))
}

func (w wizard) onStep(title string) { w.settled("#step-title", title) }

func (w wizard) click(selector string) {
	w.browser.t.Helper()
	w.awaitTrue(fmt.Sprintf(`document.querySelector(%q)`, selector))
	// Centred, since the buttons at the foot of the step cover whatever is scrolled to the edge.
	w.Evaluate(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"})`, selector))
	w.Do(chromedp.Click(selector))
}

// fill replaces a field's content at one stroke, as pasting does.
func (w wizard) fill(selector, text string) {
	w.browser.t.Helper()
	w.Evaluate(fmt.Sprintf(`((field) => {
		field.value = %q;
		field.dispatchEvent(new Event(field.matches(".typed") ? "input" : "change", {bubbles: true}));
	})(document.querySelector(%q))`, text, selector))
}

func (w wizard) valueOf(selector string) string {
	return w.Evaluate(fmt.Sprintf(`document.querySelector(%q).value`, selector))
}

func (w wizard) next(title string) {
	w.browser.t.Helper()
	w.click("#next")
	w.onStep(title)
}

func (w wizard) connect(name, url string) {
	w.browser.t.Helper()
	w.fill("#connection-url", url)
	w.fill("#connection-name", name)
	w.click("#next")
	w.settled("#checks .checklist", "")
}

func (w wizard) launch() {
	w.browser.t.Helper()
	w.click("#launch")
	w.awaitTrue(`!document.querySelector("#wizard") && document.querySelector("h1")`)
}

// awaitTarget waits for a query of the target to give the value, whether or not its table exists yet.
func (w wizard) awaitTarget(table, expression, want string) {
	w.browser.t.Helper()
	w.Target.Await(`SELECT to_regclass($1) IS NOT NULL`, table)
	w.Target.Await(fmt.Sprintf(`SELECT coalesce((%s)::text = $1, false) FROM %s`, expression, table), want)
}

func rowOf(table string) string { return fmt.Sprintf(`[data-table=%q]`, table) }
