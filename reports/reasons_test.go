package reports_test

import (
	"encoding/xml"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// mixed has a MUST for each way to be broken or not proven.
func mixed() *reports.Report {
	contract := reports.Contract{Name: "c", Roles: []reports.Role{{Name: "real", Real: true}}, Invariants: []reports.Invariant{{Name: "stays-up"}}}
	for _, id := range strings.Fields("R-1 R-2 R-3 R-4 R-5 R-6 R-7 R-8") {
		contract.Clauses = append(contract.Clauses, reports.Clause{ID: id, Role: "real", Level: "MUST"})
	}
	contract.Clauses = append(contract.Clauses, reports.Clause{ID: "R-20", Role: "real", Level: "SHOULD"})
	gap := func(id, clause string) reports.Result {
		return reports.Result{
			ID: "c/" + id, Outcome: reports.KnownGap, Clauses: []string{clause}, Failures: []reports.Failure{{Clause: clause, Gap: id}}, Gaps: []reports.Gap{{ID: id}},
		}
	}
	report := &reports.Report{Contracts: []reports.Contract{contract}, Results: []reports.Result{
		{ID: "c/size/n=1", Outcome: reports.Passed, Clauses: []string{"R-3", "R-8"}, Exercised: []string{"R-3"}},
		{ID: "c/size/n=10", Outcome: reports.Unsupported, Clauses: []string{"R-4"}, Message: "it needs a setting"},
		{ID: "c/broken", Outcome: reports.Failed, Message: "agent panicked: nil map\n  main.run\n      run.go:7", Unmade: []reports.Check{{Name: "later", Clause: "R-5"}},
			Failures: []reports.Failure{{Clause: "R-1", Check: "stays-up", Seen: `agent logged "{\"panic\": \"nil map\"}"`}},
			Timeline: []reports.Event{
				{Actor: "agent", Action: "tried to update", Object: "Thing a", Detail: "409: it has been modified"},
				{Actor: "agent", Action: "tried to update", Object: "Thing a", Detail: "422: spec.size: too big"},
				{Actor: "agent", Action: "tried to update", Object: "Thing a", Detail: "422: spec.size: too big (and 9 more times)"},
			}},
		{ID: "c/unknown", Outcome: reports.Error, Clauses: []string{"R-6"}, Message: "the cluster went away"},
		gap("hard", "R-2"), gap("soft", "R-20"),
	}}
	for i := range report.Results {
		report.Results[i].Contract = "c"
	}
	report.Summarize()
	return report
}

var mixedReasons = []string{
	"MUST: 1 passed, 2 broken, 2 incomplete, 3 untested",
	"MUST R-1 is broken in c/broken",
	"MUST R-2 is broken by known gap hard",
	"MUST R-4 not proven: c/size/n=10 ended as unsupported: it needs a setting",
	"MUST R-5 not proven: c/broken stopped before the check",
	"MUST R-6 not proven: c/unknown ended as error: the cluster went away",
	"MUST R-7 not proven: named by no cell of this run",
	"MUST R-8 not proven: no cell had anything to check",
	"SHOULD: 0 passed, 1 broken",
	"SHOULD R-20 is broken by known gap soft",
}

func TestMarkdownAndJUnitGiveTheReasons(t *testing.T) {
	g, report := NewWithT(t), mixed()
	// A gap in a MUST comes first even if it was seen last.
	report.Results[4], report.Results[5] = report.Results[5], report.Results[4]
	rendered := formats(g, report)

	link := regexp.MustCompile(`\[([^\]]*)\]\(#([^)]*)\)`)
	g.Expect(link.ReplaceAllString(rendered["markdown"], "$1")).To(ContainSubstring("- " + strings.Join(mixedReasons, "\n- ")))
	links := link.FindAllStringSubmatch(rendered["markdown"], -1)
	g.Expect(links).To(HaveLen(14))
	for _, match := range links {
		g.Expect(strings.Count(rendered["markdown"], `<a id="`+match[2]+`">`)).To(Equal(1), match[2])
	}
	g.Expect(rendered["markdown"]).To(MatchRegexp(`(?s)GAP: hard\n\nLevel: \*\*MUST\*\*.*GAP: soft\n\nLevel: \*\*SHOULD\*\*`))

	type property struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	}
	var junit struct {
		Properties []property `xml:"testsuite>properties>property"`
	}
	g.Expect(xml.Unmarshal([]byte(rendered["junit"]), &junit)).To(Succeed())
	g.Expect(junit.Properties).To(Equal([]property{
		{"role.real", "not-conformant"}, {"role.real.reasons", strings.Join(mixedReasons, "\n")}, {"gap.hard.level", "MUST"}, {"gap.soft.level", "SHOULD"},
	}))
}

func TestUsersTextStaysTextInReasons(t *testing.T) {
	g, report := NewWithT(t), mixed()
	report.Results[1].ID, report.Results[1].Message = "c/%s)\n# "+hostile, hostile
	rendered := formats(g, report)
	g.Expect(rendered["markdown"]).NotTo(Or(MatchRegexp(`[^\\]<img`), ContainSubstring("[a](b)"), ContainSubstring("%!")))
	g.Expect(rendered["markdown"]).To(And(ContainSubstring("](#cell/c/%25s%29%0A%23%20%3Cimg"), ContainSubstring(`<a id="cell/c/%25s%29%0A%23%20%3Cimg`)))
	g.Expect(rendered["html"] + rendered["junit"]).NotTo(ContainSubstring("<img"))
}

func TestEachRunOfARepeatedCellHasAnAddress(t *testing.T) {
	g, report := NewWithT(t), sample(reports.Failed, reports.Passed)
	report.Results[1].ID = "c/M"
	report.Results[0], report.Results[1] = report.Results[1], report.Results[0]
	g.Expect(formats(g, report)["html"]).To(And(ContainSubstring(`<div id="cell/c/M" class="body"`), ContainSubstring(`<span id="cell/c/M~2"`)))
}
