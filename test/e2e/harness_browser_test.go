package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"tailrace/test/testenv"
)

// browser is one tab of a headless Chromium.
type browser struct {
	t   *testing.T
	tab context.Context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	profile := testenv.Dir(t)
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.UserDataDir(profile), chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(testenv.Patience),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not start as root otherwise
	})
	if path := os.Getenv("TAILRACE_TEST_CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	limited, cancel := context.WithTimeout(context.Background(), testenv.Patience)
	allocator, release := chromedp.NewExecAllocator(limited, options...)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		_ = chromedp.Cancel(tab) // a clean exit removes Chromium's temporary files; release kills it otherwise
		closeTab()
		release()
		cancel()
	})
	require.NoError(t, chromedp.Do(tab), "`go tool task setup` installs Chromium")
	return browser{t, tab}
}

// Do runs the steps in order.
func (b browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.tab, steps...))
}

// Evaluate returns the value of a JavaScript expression, as text.
func (b browser) Evaluate(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(b.t, err, expression)
	return value
}

// AwaitText waits until the first element that the CSS selector finds shows exactly the text.
func (b browser) AwaitText(selector, text string) {
	b.t.Helper()
	shown := fmt.Sprintf("document.querySelector(%q)?.textContent.trim()", selector)
	testenv.Await(b.t, selector+" to show "+text, func() bool { return b.Evaluate(shown) == text })
}
