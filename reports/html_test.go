package reports_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestALargePageIsWholeAndSmall(t *testing.T) {
	g := NewWithT(t)
	report := large(g, 11)
	page := formats(g, report)["html"]
	g.Expect(len(report.Results)).To(BeNumerically("~", 4000, 50))
	g.Expect(len(page)).To(BeNumerically("<", 1700_000))

	drawn := map[string]string{}
	for _, match := range regexp.MustCompile(`class="mark [^>]*title="([^"]*): ([a-z-]+)"`).FindAllStringSubmatch(page, -1) {
		g.Expect(drawn[match[1]]).To(BeEmpty(), "%s is drawn twice", match[1])
		drawn[strings.ReplaceAll(match[1], "&#43;", "+")] = match[2]
	}
	for _, result := range report.Results {
		g.Expect(drawn[result.ID]).To(BeEquivalentTo(result.Outcome), result.ID)
	}
	for _, match := range regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(page, -1) {
		g.Expect(strings.Count(page, ` id="`+match[1]+`"`)).To(Equal(1), "target of #%s", match[1])
	}
}

func TestAChartCountsItsClustersAndKeepsTheirNamesAsText(t *testing.T) {
	g := NewWithT(t)
	report := large(g, 1)
	i := slices.IndexFunc(report.Results, func(result reports.Result) bool { return result.Outcome == reports.KnownGap })
	report.Results[i].Chart = &reports.Chart{Placement: "app", Moments: []reports.Moment{{Seconds: 1}, {Seconds: 2, Breaks: true}}, Rows: []reports.ChartRow{
		{Cluster: "<b>a", Holdings: []reports.Holding{{Version: "0", Ready: true}, {Version: "1"}}},
		// A report may have been edited.
		{Cluster: "short", Holdings: []reports.Holding{{Version: "0", Ready: true}}},
	}}
	g.Expect(formats(g, report)["html"]).To(And(
		ContainSubstring(`<th>&lt;b&gt;a</th><td class="passed">0</td><td class="notice">(1)</td>`),
		ContainSubstring(`<th>Ready</th><td>2</td><td class="failed">0</td>`),
		ContainSubstring(`<th>Holding</th><td>2</td><td class="failed">1</td>`)))
}
