package reports_test

import (
	"regexp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func headings(diff *reports.Diff) (titles []string) {
	for _, match := range regexp.MustCompile(`(?m)^### (.*)`).FindAllStringSubmatch(diff.Markdown(), -1) {
		if match[1] != "Verdicts" {
			titles = append(titles, match[1])
		}
	}
	return titles
}

func TestDiffOfOneCell(t *testing.T) {
	report := func(outcome reports.Outcome) *reports.Report {
		r := sample(outcome, reports.Passed)
		r.Results = slices.DeleteFunc(r.Results, func(result reports.Result) bool { return result.Outcome == "absent" })
		r.Summarize()
		return r
	}
	for _, test := range []struct {
		before, after reports.Outcome
		section       string
		exit          int
	}{
		{"passed", "passed", "", 0}, {"failed", "failed", "", 0}, {"known-gap", "known-gap", "", 0}, {"unsupported", "absent", "", 0},
		{"passed", "failed", "Regressions", 1}, {"known-gap", "failed", "Regressions", 1}, {"unsupported", "failed", "Regressions", 1},
		{"passed", "known-gap", "Gaps opened", 1}, {"failed", "known-gap", "Gaps opened", 1},
		{"known-gap", "passed", "Gaps closed", 0}, {"known-gap", "gap-closed", "Gaps closed", 0}, {"failed", "passed", "Fixed", 0},
		{"passed", "absent", "Coverage lost", 0}, {"known-gap", "unsupported", "Coverage lost", 0},
		{"passed", "error", "Coverage lost", 2}, {"known-gap", "not-run", "Coverage lost", 2},
		{"absent", "passed", "New cells", 0}, {"absent", "failed", "New cells", 0}, {"absent", "known-gap", "New cells", 0}, {"unsupported", "passed", "New cells", 0},
	} {
		g, diff := NewWithT(t), reports.Compare(report(test.before), report(test.after))
		g.Expect(diff.ExitCode()).To(Equal(test.exit), "%v", test)
		if test.section == "" {
			g.Expect(headings(diff)).To(BeEmpty(), "%v", test)
		} else {
			g.Expect(headings(diff)).To(ConsistOf(test.section), "%v", test)
			g.Expect(diff.Markdown()).To(MatchRegexp(`### `+test.section+`\n[^#]*c/M`), "%v", test)
		}
	}
}

func TestDiffLooksAtClausesWithinACell(t *testing.T) {
	g := NewWithT(t)
	older, renamed := sample(reports.Failed, reports.KnownGap), sample(reports.Failed, reports.KnownGap)
	renamed.Results[1].Gaps[0].ID, renamed.Results[1].Failures[0].Gap = "h", "h"
	g.Expect(headings(reports.Compare(older, renamed))).To(ConsistOf("Gaps opened", "Gaps closed"))

	wider := sample(reports.Failed, reports.KnownGap)
	wider.Results[0].Failures = append(wider.Results[0].Failures, reports.Failure{Clause: "S"})
	wider.Results[1].Failures = append(wider.Results[1].Failures, reports.Failure{Clause: "M", Gap: "g"})
	g.Expect(headings(reports.Compare(older, wider))).To(ConsistOf("Regressions", "Gaps opened"))

	g.Expect(reports.Compare(sample(reports.KnownGap, reports.KnownGap), sample(reports.Passed, reports.KnownGap)).Markdown()).To(And(
		ContainSubstring("| g | why | c/M; still open in 1 other cell |"), ContainSubstring("| c | real | not-conformant | conformant |")))
}

func TestDiffFitsAComment(t *testing.T) {
	g := NewWithT(t)
	newer := large(g, 10)
	newer.Subject.Name = hostile
	text := reports.Compare(large(g, 0), newer).Markdown()
	g.Expect(len(text)).To(BeNumerically("<", 65536))
	g.Expect(text).To(And(ContainSubstring("3600 new cells"), ContainSubstring("And 3550 more."), Not(MatchRegexp(`[^\\]<img|\x1b`))))
}

func TestLostCoverage(t *testing.T) {
	const incomplete, untested = "clause M of c was passed, and is incomplete", "clause M of c was passed, and is untested"
	for name, test := range map[string]struct {
		change func(*reports.Report)
		lost   []string
		exit   int
	}{
		"the same":    {func(*reports.Report) {}, nil, 0},
		"failed":      {func(r *reports.Report) { r.Results[0] = sample("failed", "passed").Results[0] }, nil, 1},
		"unsupported": {func(r *reports.Report) { r.Results[0].Outcome = "unsupported" }, []string{"cell c/M was passed, and is unsupported", incomplete}, 0},
		"not run":     {func(r *reports.Report) { r.Results[0].Outcome = "not-run" }, []string{"cell c/M was passed, and is not-run", incomplete}, 2},
		"missing":     {func(r *reports.Report) { r.Results = r.Results[1:] }, []string{"cell c/M was passed, and is absent", untested}, 0},
		"error":       {func(r *reports.Report) { r.Results[0].Outcome = "error" }, []string{incomplete}, 2},
		"unchecked":   {func(r *reports.Report) { r.Results[0].Exercised = nil }, []string{untested}, 0},
		"no clause":   {func(r *reports.Report) { r.Contracts[0].Clauses = r.Contracts[0].Clauses[1:] }, []string{"clause M of c was passed, and is absent"}, 0},
	} {
		g, changed := NewWithT(t), checked()
		test.change(changed)
		changed.Summarize()
		diff := reports.Compare(checked(), changed)
		g.Expect(diff.LostCoverage()).To(Equal(test.lost), name)
		g.Expect(diff.ExitCode()).To(Equal(test.exit), name)
		g.Expect(reports.Compare(changed, checked()).LostCoverage()).To(BeEmpty(), "a gain is no loss: %s", name)
	}
}
