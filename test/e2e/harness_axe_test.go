package e2e

import (
	_ "embed"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

//go:embed testdata/axe-core/axe.min.js
var axeCore string

// seriousFindings runs every rule in the light theme, and the one that a theme can break in the dark.
const seriousFindings = `(async () => {
	const found = [];
	for (const [theme, rules] of [["light", {}], ["dark", {runOnly: ["color-contrast"]}]]) {
		document.documentElement.style.colorScheme = theme;
		const {violations} = await axe.run({...rules, resultTypes: ["violations"], preload: false});
		for (const {id, impact, nodes} of violations) {
			if (impact !== "serious" && impact !== "critical") continue;
			found.push(...nodes.map((node) => [theme, id, node.html, node.failureSummary].join(": ")));
		}
	}
	document.documentElement.style.colorScheme = "";
	return found;
})()`

// CheckAccessibility fails the test if axe-core finds anything serious on the page as it is now. If
// TAILRACE_TEST_SCREENSHOTS names a directory, it also saves pictures there under the name.
func (b browser) CheckAccessibility(name string) {
	b.t.Helper()
	if b.Evaluate(`typeof axe`) == "undefined" {
		b.Do(chromedp.Evaluate[chromedp.Void](axeCore + ";0"))
	}
	findings, err := chromedp.Run(b.tab, chromedp.Evaluate[[]string](seriousFindings, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	assert.Empty(b.t, findings, "axe-core on %s", name)
	if dir := os.Getenv("TAILRACE_TEST_SCREENSHOTS"); dir != "" {
		b.photograph(filepath.Join(dir, name))
	}
}

func (b browser) photograph(prefix string) {
	b.t.Helper()
	require.NoError(b.t, os.MkdirAll(filepath.Dir(prefix), 0o755))
	for _, look := range []struct {
		name, theme string
		width       int64
	}{{"phone", "light", 390}, {"dark", "dark", 1280}, {"light", "", 1280}} {
		b.Do(chromedp.EmulateViewport(look.width, 800))
		b.Evaluate(`document.documentElement.style.colorScheme = "` + look.theme + `"`)
		picture, err := chromedp.Run(b.tab, chromedp.FullScreenshot(100))
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(prefix+"-"+look.name+".png", picture, 0o644))
	}
}
