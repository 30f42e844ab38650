package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

const wizardShop = `
	CREATE SCHEMA shop;
	CREATE SCHEMA staging;
	CREATE TABLE shop.customers (id bigint PRIMARY KEY, name text, email varchar(200), ssn_pii text, joined timestamptz);
	CREATE TABLE shop.orders (id bigint PRIMARY KEY, customer_id bigint, total numeric(12,2));
	CREATE TABLE shop.page_views (path text, referrer text, seen timestamptz);
	CREATE TABLE shop.tmp_import (id int PRIMARY KEY, line text);
	CREATE TABLE staging.feed (id int PRIMARY KEY, body jsonb);
	INSERT INTO shop.customers SELECT n, 'name ' || n, n || '@example.com', 'secret', now() FROM generate_series(1, 1200) n;
	INSERT INTO shop.orders SELECT n, n % 1200, n FROM generate_series(1, 4800) n;
	INSERT INTO shop.page_views VALUES ('/', NULL, now());
	ANALYZE`

const replicaTables = `SELECT schemaname || '.' || tablename FROM pg_tables
	WHERE schemaname NOT IN ('pg_catalog', 'information_schema', 'tailrace') ORDER BY 1`

func TestFromFirstStartToRowsByCheckboxes(t *testing.T) {
	t.Parallel()
	w := firstStart(t, wizardShop)
	w.CheckAccessibility("wizard-new-connection")
	w.connect("shop", w.Source.URL)
	w.settled("#checks", "wal_level is logical")
	w.CheckAccessibility("wizard-source")

	w.next("Publication")
	w.awaitTrue(`document.activeElement.id === "step-title"`)
	w.click("#heartbeat-new")
	w.click("#create-heartbeat")
	w.settled("#heartbeat-created", "public.tailrace_heartbeat")
	assert.Equal(t, "0", w.Source.Value(`SELECT count(*) FROM tailrace_heartbeat`))
	w.CheckAccessibility("wizard-publication")

	w.next("Tables")
	w.tickShop()
	w.CheckAccessibility("wizard-checkboxes")

	w.next("Target")
	w.connectAfterGoingBack()
	w.fill(`[name="schema.shop"]`, "replica")
	w.settled("#target-preview", `CREATE TABLE "replica"."customers"`)
	w.CheckAccessibility("wizard-target")

	w.click("#back")
	w.settled("#tally", "3 of 6 tables")
	w.next("Target")
	assert.Equal(t, "replica", w.valueOf(`[name="schema.shop"]`))
	w.next("Review")
	w.settled("#summary", "at most 20 GiB")
	w.settled("#source-changes", "CREATE PUBLICATION")
	w.CheckAccessibility("wizard-review")
	w.launch()

	w.awaitTarget("replica.customers", "count(*)", "1200")
	w.awaitTarget("replica.page_views", "count(*)", "1")
	w.Source.Exec(`CREATE TABLE shop.later (id int PRIMARY KEY); INSERT INTO shop.later VALUES (7)`)
	w.awaitTarget("replica.later", "sum(id)", "7")
	assert.Equal(t, []string{"id", "name", "email", "joined"}, columnsOf(w.Target, "replica.customers"))
	assert.Equal(t, []string{"replica.customers", "replica.later", "replica.orders", "replica.page_views"}, w.Target.Rows(replicaTables))

	w.Do(chromedp.Navigate(w.Server.URL + "/jobs/shop-to-warehouse/edit?step=tables"))
	w.settled("#tally", "4 of 7 tables")
	w.click(rowOf("shop.later") + " input")
	w.settled("#tally", "3 of 7 tables")
}

// connectAfterGoingBack leaves the target's form half way, and saves it without typing the password again.
func (w wizard) connectAfterGoingBack() {
	address := strings.Replace(w.Target.URL, w.Target.Role+":"+w.Target.Password+"@", "", 1)
	for field, text := range map[string]string{"url": address, "user": w.Target.Role, "password": w.Target.Password, "sslmode": "disable"} {
		w.fill("#connection-"+field, text)
	}
	w.click("#back")
	w.onStep("Tables")
	w.next("Target")
	assert.Equal(w.browser.t, "disable", w.valueOf("#connection-sslmode"))
	assert.Empty(w.browser.t, w.valueOf("#connection-password"))
	w.CheckAccessibility("wizard-resumed-connection")
	w.connect("warehouse", w.valueOf("#connection-url"))
}

// tickShop leaves out a schema, a table and a column, and then reloads the page.
func (w wizard) tickShop() {
	w.settled("#tally", "5 of 6 tables")
	w.click(`[data-pick='["staging"]']`)
	w.settled("#tally", "4 of 6 tables")
	w.fill("#search", "ssn")
	w.awaitTrue(`document.querySelectorAll("[data-table]").length === 1`)
	w.click(rowOf("shop.customers") + " .opener")
	w.click(`[data-column=ssn_pii] input`)
	w.settled("#tally", "1 column withheld")
	w.fill("#search", "")
	w.click(rowOf("shop.tmp_import") + " input")
	w.settled("#tally", "3 of 6 tables")

	w.Do(chromedp.Reload())
	w.settled("#tally", "3 of 6 tables")
	assert.Equal(w.browser.t, "insert_only", w.valueOf(rowOf("shop.page_views")+" select"))
	assert.Equal(w.browser.t, "true", w.Evaluate(`document.querySelector("[data-pick='[\"shop\"]']").indeterminate`))
}

func TestFromFirstStartToRowsByRules(t *testing.T) {
	t.Parallel()
	w := firstStart(t, wizardShop+`; CREATE PUBLICATION theirs FOR TABLE shop.customers, shop.orders, shop.page_views`)
	w.connect("shop", w.Source.URL)
	w.next("Publication")
	w.click("#publisher-theirs")
	w.next("Tables")
	w.click("#way-rules")
	w.settled("#rules", "")

	w.fill("#include_tables", "shop.(")
	w.settled("#include_tables-readings", "brackets do not pair up")
	w.fill("#include_tables", "shop.*")
	w.settled(rowOf("shop.tmp_import"), "is not in the publication")
	w.fill("#exclude_columns", "shop.*.(.*_pii)\n*.password")
	w.settled("#exclude_columns-readings", "matches nothing")
	w.click("#next")
	w.settled("#step-problem", "a rule is marked")
	w.CheckAccessibility("wizard-rules-refused")

	w.click("[name=future]")
	w.Do(chromedp.SendKeys("#exclude_tables", "tmp_.*"))
	w.settled(rowOf("shop.tmp_import"), "excluded by tmp_.*")
	w.settled(rowOf("shop.customers"), "excluded by shop.*.(.*_pii)")
	w.fill(rowOf("shop.page_views")+" select", "full_identity")
	w.CheckAccessibility("wizard-rules")

	w.next("Target")
	w.connect("warehouse", w.Target.URL)
	w.next("Review")
	w.click("#passed-checks summary")
	w.fill("#job-name", "by-rules")
	w.fill("#wal-cap", "5GB")
	w.settled("#yaml", "max_retained_wal: 5GB")
	assert.Equal(t, "true", w.Evaluate(`document.querySelector("#passed-checks").open`), "redrawing folded the list")
	w.launch()
	w.awaitTarget("shop.orders", "count(*)", "4800")
	w.awaitTarget("shop.page_views", "count(*)", "1")
	w.Source.Exec(`UPDATE shop.page_views SET path = '/moved'`)
	w.awaitTarget("shop.page_views", "min(path)", "/moved")
	assert.NotContains(t, columnsOf(w.Target, "shop.customers"), "ssn_pii")

	w.click("a#edit")
	w.onStep("Source")
	w.click(`#wizard-steps [value=tables]`)
	w.onStep("Tables")
	w.click("#way-rules")
	w.settled("#include_tables-readings", "shop.*")
	w.Source.Exec(`ALTER PUBLICATION theirs ADD TABLE staging.feed; INSERT INTO staging.feed VALUES (3)`)
	w.click("#reread")
	w.click("#way-boxes")
	w.click(rowOf("staging.feed") + " input")
	w.settled("#tally", "4 of 5 tables")
	w.click(`#wizard-steps [value=review]`)
	w.settled("#summary", "First copies the rows of 1 table")
	w.launch()
	w.awaitTarget("staging.feed", "sum(id)", "3")
}
