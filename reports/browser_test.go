package reports_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this `folder`")

// browser is one tab of headless Chromium.
type browser struct {
	*WithT
	t   testing.TB
	run func(...chromedp.Action) error
}

func startBrowser(t testing.TB) browser {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		t.Skip("Chromium is not on PATH")
	}
	const patience = 3 * time.Minute
	ctx, stop := context.WithTimeout(context.Background(), patience)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stop)
	// A Chromium that is newer than chromedp sends events that it complains of.
	ctx, stop = chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {}))
	t.Cleanup(stop)
	return browser{NewWithT(t), t, func(actions ...chromedp.Action) error { return chromedp.Run(ctx, actions...) }}
}

func (b browser) do(actions ...chromedp.Action) {
	b.t.Helper()
	b.Expect(b.run(actions...)).To(Succeed())
}

// open returns the page's address.
func (b browser) open(report *reports.Report) string {
	page, err := report.HTML()
	b.Expect(err).NotTo(HaveOccurred())
	address := "file://" + put(b, string(page), b.t.TempDir(), "report.html")
	b.do(chromedp.Navigate(address))
	return address
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.value(fmt.Sprintf(`document.querySelector(%q).click(), new Promise((done) => setTimeout(() => done(true)))`, selector))
}

func (b browser) emulate(width int64, scheme string) {
	b.do(chromedp.EmulateViewport(width, 900), emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}))
}

func (b browser) value(script string) (value any) {
	b.t.Helper()
	b.do(chromedp.Evaluate(script, &value, func(p *runtime.EvaluateParams) *runtime.EvaluateParams { return p.WithAwaitPromise(true) }))
	return value
}

// visible returns the text of each match that a reader can see.
func (b browser) visible(selector string) (texts []string) {
	b.t.Helper()
	b.do(chromedp.Evaluate(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)`, selector), &texts))
	return texts
}

// tabTo presses Tab until the focus is on a match.
func (b browser) tabTo(selector string) {
	b.t.Helper()
	for presses := 0; b.value(fmt.Sprintf(`document.activeElement.matches(%q)`, selector)) != true; presses++ {
		b.Expect(presses).To(BeNumerically("<", 60), "Tab does not reach %s", selector)
		b.do(chromedp.KeyEvent(kb.Tab))
	}
}

// skipVerdicts saves a press of Tab for each of their links.
func (b browser) skipVerdicts() {
	b.value(`[...document.querySelectorAll("#verdicts a")].at(-1).focus(), true`)
}

func (b browser) photograph(name string) {
	if *screenshots != "" {
		var picture []byte
		b.do(chromedp.FullScreenshot(&picture, 100))
		put(b, string(picture), *screenshots, name+".png")
	}
}

// faintText lists the elements whose text has less contrast than WCAG AA asks for.
const faintText = `(() => {
	const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
		.map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4).reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0);
	const behind = (e) => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
	return [...document.querySelectorAll("body *")].filter((e) => e.checkVisibility() && e.textContent.trim()).filter((e) => {
		const ink = luminance(getComputedStyle(e)[e.matches("text") ? "fill" : "color"]) + 0.05, paper = luminance(behind(e)) + 0.05;
		return Math.max(ink / paper, paper / ink) < 4.5;
	}).map((e) => e.outerHTML.slice(0, 80));
})()`

func TestInABrowser(t *testing.T) {
	tab := startBrowser(t)
	for name, check := range map[string]func(browser){
		"readable": checkReadable, "keyboard": checkKeyboard, "diagram": checkDiagram, "no script": checkWithoutScript, "hostile text": checkHostileText, "site": checkSite,
		"reasons": checkReasons, "addresses": checkAddresses, "exact names": checkExactNames, "still page": checkStillPage, "findings": checkFindings,
		"sweep": checkSweep, "shards": checkShards, "releases": checkReleases,
	} {
		t.Run(name, func(t *testing.T) {
			b := browser{NewWithT(t), t, tab.run}
			b.do(emulation.SetScriptExecutionDisabled(false))
			b.emulate(1200, "light")
			check(b)
		})
	}
}

func checkReadable(b browser) {
	b.open(large(b, 1))
	backgrounds := map[any]bool{}
	for scheme, width := range map[string]int64{"light": 1920, "dark": 360} {
		b.emulate(width, scheme)
		b.Expect(b.value(`document.documentElement.scrollWidth`)).To(BeNumerically("<=", width), "the page scrolls sideways")
		b.Expect(b.value(faintText)).To(BeEmpty(), scheme)
		b.photograph(fmt.Sprint(scheme, "-", width))
		backgrounds[b.value(`getComputedStyle(document.body).backgroundColor`)] = true
	}
	b.Expect(backgrounds).To(HaveLen(2))
	b.Expect(b.value(`performance.getEntriesByType("resource").length`)).To(BeZero())
}

func checkKeyboard(b browser) {
	b.open(large(b, 1))
	b.Expect(b.visible("output")).To(ConsistOf("383 of 383 cells"))
	b.Expect(b.visible("[data-contract=p] .mark")).To(BeEmpty(), "an undeclared contract starts folded")

	b.skipVerdicts()
	b.tabTo("[name=outcome]")
	b.do(chromedp.KeyEvent("f"))
	b.Expect(b.visible(".scenario .mark")).To(ConsistOf("✕"))
	b.Expect(b.visible("#gaps")).To(BeEmpty())
	b.do(chromedp.KeyEvent(kb.Home), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.End))
	b.Expect(b.visible("output")).To(ConsistOf("2 of 383 cells"))
	b.do(chromedp.KeyEvent(kb.Home), chromedp.KeyEvent(kb.Tab), input.InsertText("STATE=stale term=both"), chromedp.KeyEvent(kb.Enter))
	b.Expect(b.visible(".scenario .mark")).To(HaveLen(18))
	b.Expect(b.visible(".grid tbody th")).To(ConsistOf("PlacementPolicy, both", "ClusterPlacementPolicy, both"))

	b.do(input.InsertText(" join-window"))
	b.Expect(b.visible(".sequence, .body")).To(BeEmpty())
	b.tabTo("a.mark")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.Expect(b.visible(".body")).To(ConsistOf(ContainSubstring("found 0")), "a mark leads to its cell, through two folds")
}

func checkDiagram(b browser) {
	b.open(large(b, 0))
	b.Expect(b.visible(".lane text")).To(Equal([]string{"hub", "scenario", "member-agent", "hub API", "member-1 API"}))
	b.Expect(b.value(`[...document.querySelectorAll("#failures .step path")].map((arrow) => {
		const box = arrow.getBBox(), at = (x) => [...document.querySelectorAll("#failures .lane text")].find((t) => t.x.baseVal[0].value === x).textContent;
		return at(box.x) + " > " + at(box.x + box.width);
	})`)).To(HaveExactElements("hub > hub API", "member-agent > member-1 API"))

	b.value(`document.querySelectorAll("details").forEach((fold) => fold.open = true), true`)
	b.Expect(b.visible(".gap .sequence")).To(HaveLen(7))
	b.Expect(b.value(`[...document.querySelectorAll(".sequence text")].filter((t) => t.getBBox().x + t.getBBox().width > t.ownerSVGElement.width.baseVal.value).length`)).
		To(BeZero(), "text runs out of a diagram")
}

func checkWithoutScript(b browser) {
	b.do(emulation.SetScriptExecutionDisabled(true))
	b.open(large(b, 0))
	b.Expect(b.visible("#filters")).To(BeEmpty())
	b.Expect(b.visible(".role h3")).To(ContainElement("issuernot-conformant"))
	b.Expect(b.visible(".scenario .mark")).To(HaveLen(21))
	b.skipVerdicts()
	b.tabTo(".gap summary")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.Expect(b.visible(".gap .sequence")).To(HaveLen(1))
}

func checkHostileText(b browser) {
	report := sample(reports.Failed, reports.KnownGap)
	report.Subject.Name, report.Run.Error, report.Contracts[0].Title, report.Contracts[0].Clauses[0].Text = hostile, hostile, hostile, hostile
	report.Results[0].ID, report.Results[0].Labels, report.Results[0].Failures[0].Seen = "c/s/a="+hostile+",b="+hostile, []string{hostile}, hostile
	report.Results[0].Timeline = []reports.Event{{Actor: hostile, Cluster: hostile, Action: "created", Object: hostile, Detail: hostile}}
	report.Results[1].Gaps[0].Reason = hostile
	for link, followed := range map[string]int{"javascript:window.hacked=1": 0, "//example.com": 0, "mailto:a@example.com": 0, "https://example.com/a?b=1&c=2": 1} {
		report.Results[1].Gaps[0].Link = link
		b.open(report)
		b.Expect(b.value(`[Boolean(window.hacked), document.images.length, document.scripts.length]`)).To(HaveExactElements(false, 0.0, 1.0))
		b.Expect(b.visible("h1, .gap > p")).To(HaveEach(HavePrefix(`<img src=x onerror="window.hacked=1"></script>`)))
		b.Expect(b.visible("a:not([href^='#'])")).To(HaveLen(followed), link)
	}
}

func checkSite(b browser) {
	out := siteOf(b.t, large(b, 0), conformant("acme", "v1.0.0"), withProposal(conformant("acme", "v1.1.0+Build 7"), false))
	b.do(chromedp.Navigate("file://" + filepath.Join(out, reports.SiteIndex)))
	b.value(`document.querySelectorAll("details").forEach((fold) => fold.open = true), true`)
	b.Expect(b.value(`[...document.images].map((image) => image.naturalWidth)`)).To(HaveEach(BeNumerically(">", 0)))
	b.photograph("site")
	b.emulate(360, "dark")
	b.Expect(b.value(`document.documentElement.scrollWidth`)).To(BeNumerically("<=", 360))
	b.Expect(b.value(faintText)).To(BeEmpty())
	b.tabTo("a[href$='.html']")
	b.do(chromedp.KeyEvent(kb.Enter), chromedp.WaitVisible("#verdicts", chromedp.ByQuery))
	b.Expect(b.visible("h1")).To(ConsistOf("acme v1.1.0+Build 7"))
}
