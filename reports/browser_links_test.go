package reports_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// inView reports whether all of the first match is on the screen, and not under the filters.
func (b browser) inView(selector string) bool {
	b.t.Helper()
	return b.value(fmt.Sprintf(`(() => {
		const e = document.querySelector(%q), box = e?.getBoundingClientRect();
		return Boolean(e?.checkVisibility()) && box.right <= innerWidth && e.contains(document.elementFromPoint(box.left + 3, box.top + 3));
	})()`, selector)) == true
}

// search puts text into the filter all at once, as typing takes a frame for each key.
func (b browser) search(text string) {
	b.value(fmt.Sprintf(`filters.elements.text.value = %q, filters.dispatchEvent(new Event("input"))`, text))
}

func (b browser) shownCells() any {
	return b.value(`[...document.querySelectorAll(".scenario .mark:not([hidden])")].map((mark) => mark.title)`)
}

func checkReasons(b browser) {
	b.open(mixed())
	b.Expect(b.visible(".reasons li")).To(Equal(mixedReasons))
	b.Expect(b.visible(".gap h3")).To(Equal([]string{"MUST KNOWN GAP: hard R-2", "SHOULD KNOWN GAP: soft R-20"}))
	b.Expect(b.visible("#clauses summary")).To(ContainElement("c: MUST 1 passed, 2 broken, 2 incomplete, 3 untested"))
	b.Expect(b.value(`[...document.querySelectorAll("a[href^='#']")].filter((a) => !document.getElementById(a.hash.slice(1))).map((a) => a.hash)`)).To(BeEmpty())
	b.click(".reasons a[href='#gap/hard']")
	b.Eventually(b.inView).WithArguments(".gap.MUST:target").Should(BeTrue())
}

func checkAddresses(b browser) {
	report := mixed()
	page := b.open(report)
	b.click(".gap.SHOULD summary")
	b.Expect(b.value(`location.hash`)).To(Equal("#cell/c/soft"), "an open finding has an address")
	b.click(".mark[id].passed")
	b.Expect(b.value(`location.hash`)).To(Equal("#cell/c/size/n=1"), "so has a cell that passed")
	b.search("hard")
	b.Expect(b.value(`location.href`)).To(Equal(page + "?text=hard"))
	b.click(".reasons a[href='#cell/c/broken']")
	b.Eventually(b.inView).WithArguments(".body:target").Should(BeTrue(), "a link undoes the filter that hides its cell")
	b.Expect(b.value(`location.href`)).To(Equal(page + "#cell/c/broken"))
	b.value(`history.back(), true`)
	b.Eventually(b.shownCells).Should(ConsistOf("c/hard: known-gap"))

	// A later release has its cells in another order.
	slices.Reverse(report.Results)
	page = b.open(report)
	for address, target := range map[string]string{
		"?outcome=failed#cell/c/size/n=1": ".mark[title='c/size/n=1: passed']", "?1#cell%2Fc%2Fsoft": ".gap.SHOULD .body",
		"?2#cell-0": "[id='cell/c/soft']", "?contract=gone#cell-999": "#cells",
	} {
		b.do(chromedp.Navigate(page + address))
		b.Expect(b.inView(target)).To(BeTrue(), address)
	}
	b.do(chromedp.Navigate(page + "?outcome=not-passed&contract=c&text=size"))
	b.Expect(b.shownCells()).To(ConsistOf("c/size/n=10: unsupported"))
}

func checkExactNames(b browser) {
	b.open(mixed())
	for text, cells := range map[string][]string{
		"r-2": {"c/hard: known-gap"}, "n=1": {"c/size/n=1: passed"}, "c/size/n=1": {"c/size/n=1: passed"},
		"c/siz": {"c/size/n=1: passed", "c/size/n=10: unsupported"}, "nothing": nil,
	} {
		b.search(text)
		b.Expect(b.shownCells()).To(ConsistOf(cells), text)
		b.Expect(b.visible("#none")).To(HaveLen(1 - min(len(cells), 1)))
	}
	b.search("R-2")
	b.Expect(b.visible(".clauses b")).To(ConsistOf("R-2"))
}

func checkStillPage(b browser) {
	b.open(large(b, 0))
	const place = `new Promise((done) => requestAnimationFrame(() => done([scrollY, filters.getBoundingClientRect().top])))`
	b.value(`scrollTo(0, 2000), filters.elements.text.focus({preventScroll: true}), true`)
	b.do(chromedp.KeyEvent(" "))
	b.Expect(b.value(place)).To(HaveExactElements(2000.0, 0.0), "a key that hides nothing moves nothing")
	b.do(chromedp.KeyEvent("w"))
	first := b.value(place)
	b.Expect(first).To(HaveExactElements(BeNumerically(">", 0), BeNumerically("~", 0, 1)))
	for _, key := range []string{"i", "z", "\b"} {
		b.do(chromedp.KeyEvent(key))
		b.Expect(b.value(place)).To(Equal(first), key)
	}
}

func checkFindings(b browser) {
	b.open(mixed())
	b.Expect(b.visible("#failures .finding > summary")).To(Equal([]string{
		"failed c/broken R-1 at stays-up: agent panicked: nil map", "error c/unknown the cluster went away",
	}))
	b.Expect(b.visible("#failures pre")).To(ContainElement("agent panicked: nil map\n  main.run\n      run.go:7"))
	b.Expect(b.value(`failures.innerText`)).NotTo(ContainSubstring(`\"`), "the line as it was logged is folded away")
	b.Expect(b.visible(".refusals dd")).To(ConsistOf("agent tried to update Thing a: 422: spec.size: too big"))
}

func checkSweep(b browser) {
	report := sample(reports.Passed, reports.Passed)
	report.Run.Faults = true
	report.Results = append(report.Results, reports.Result{ID: "c/M+crash-1-real", Contract: "c", Outcome: reports.Passed},
		reports.Result{ID: "c/M+crash-2-real", Contract: "c", Outcome: reports.Failed, Failures: []reports.Failure{{Clause: "M", Seen: "a second claim"}}})
	report.Summarize()
	b.open(report)
	b.Expect(b.visible(".mark.fault")).To(Equal([]string{"✓", "✕"}))
	b.click("a.mark.fault")
	b.Expect(b.value(`location.hash`)).To(Equal("#cell/c/M+crash-2-real"))
	b.Expect(b.visible(".body:target")).To(ConsistOf(ContainSubstring("a second claim")))
	b.search("c/M+")
	b.Expect(b.shownCells()).To(HaveLen(2))
}

func checkShards(b browser) {
	b.open(shardOf(2))
	b.Expect(b.visible(".notice")).To(ConsistOf(HavePrefix("This is shard 2/2")))
	b.Expect(b.visible(".reasons li")).To(ContainElements("MUST M not proven: cells were left to other shards", "The run is partial"))
	b.Expect(b.shownCells()).To(ConsistOf("c/S: passed"))

	dir := b.t.TempDir()
	out := filepath.Join(dir, "merged")
	b.Expect(reports.Merge([]string{save(b, shardOf(1), dir, "1.json"), save(b, shardOf(2), dir, "2.json")}, out)).Error().NotTo(HaveOccurred())
	b.do(chromedp.Navigate("file://" + filepath.Join(out, reports.HTMLFile)))
	b.Expect(b.visible(".notice")).To(BeEmpty())
	b.Expect(b.visible(".role h3")).To(ContainElement("realconformant"))
	b.Expect(b.value(`[...document.querySelectorAll("nav a:not([href^='#'])")].map((a) => a.pathname)`)).To(ConsistOf(filepath.Join(out, reports.JSONFile)))
}

func checkReleases(b browser) {
	wide := conformant("acme", "v1.2.0")
	for i := range 9 {
		other, name := conformant("", ""), fmt.Sprint("a-contract-with-a-long-name-", i)
		other.Contracts[0].Name = name
		for _, result := range other.Results {
			result.ID, result.Contract = name+result.ID, name
			wide.Results = append(wide.Results, result)
		}
		wide.Contracts = append(wide.Contracts, other.Contracts...)
	}
	older := mixed()
	older.Subject = reports.Subject{Name: "acme", Version: "v1.1.0"}
	out := siteOf(b.t, conformant("acme", "v1.0.0"), older, wide)
	b.do(chromedp.Navigate("file://" + filepath.Join(out, reports.SiteIndex)))
	for _, width := range []int64{1920, 390} {
		b.emulate(width, "light")
		b.Expect(b.value(`[...document.querySelectorAll(".subject h2, [open] .pill")].map((e) => e.getBoundingClientRect().right)`)).
			To(And(HaveLen(11), HaveEach(BeNumerically("<=", width))))
		b.Expect(b.inView(".subject h2") && b.inView(".standings h3")).To(BeTrue())
		b.photograph(fmt.Sprint("index-", width))
	}
	b.Expect(b.value(`[...document.querySelectorAll(".release img")].map((badge) => badge.alt)`)).
		To(HaveExactElements("acme v1.2.0: conformant", "acme v1.1.0: not conformant", "acme v1.0.0: conformant"))

	b.do(chromedp.Navigate("file://" + filepath.Join(out, "reports/acme/latest/report.html")))
	b.Expect(b.value(`[...document.querySelectorAll("nav a:not([href^='#'])")].map((a) => a.pathname)`)).
		To(HaveExactElements(filepath.Join(out, reports.SiteIndex), filepath.Join(out, "reports/acme/latest/report.json")))
}

// cpuSeconds is what the page's process has used, which a busy machine stretches less than the time.
func (b browser) cpuSeconds() (seconds float64) {
	b.do(performance.Enable(), chromedp.ActionFunc(func(ctx context.Context) error {
		metrics, err := performance.GetMetrics().Do(ctx)
		for _, metric := range metrics {
			if metric.Name == "ProcessTime" {
				seconds = metric.Value
			}
		}
		return err
	}))
	return seconds
}

// BenchmarkTenThousandCells times each step up to the frame that shows it.
func BenchmarkTenThousandCells(b *testing.B) {
	tab := startBrowser(b)
	tab.emulate(1920, "light")
	page := tab.open(large(tab, 28))
	const painted = `new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(filters.elements.shown.value))))`
	measure := func(name string, step func(Gomega)) {
		b.Run(name, func(b *testing.B) {
			before := tab.cpuSeconds()
			for b.Loop() {
				step(NewWithT(b))
			}
			b.ReportMetric((tab.cpuSeconds()-before)/float64(b.N), "cpu-s/op")
		})
	}
	measure("open", func(g Gomega) {
		tab.do(chromedp.Navigate(page))
		g.Expect(tab.value(painted)).To(Equal("10103 of 10103 cells"))
	})
	measure("filter and clear", func(g Gomega) {
		for _, step := range [][2]string{{"state=stale", "2520"}, {"", "10103"}} {
			tab.search(step[0])
			g.Expect(tab.value(painted)).To(HavePrefix(step[1] + " of"))
		}
	})
}
