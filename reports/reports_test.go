package reports_test

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// sample has one real role with a MUST and a SHOULD, one fake role, and a cell with each given outcome for those two.
func sample(must, should reports.Outcome) *reports.Report {
	report := &reports.Report{Contracts: []reports.Contract{{
		Name:    "c",
		Roles:   []reports.Role{{Name: "real", Real: true}, {Name: "fake"}},
		Clauses: []reports.Clause{{ID: "M", Role: "real", Level: "MUST"}, {ID: "S", Role: "real", Level: "SHOULD"}, {ID: "F", Role: "fake", Level: "MUST"}},
	}}}
	for i, outcome := range []reports.Outcome{must, should} {
		clause := []string{"M", "S"}[i]
		result := reports.Result{ID: "c/" + clause, Contract: "c", Clauses: []string{clause, "F"}, Outcome: outcome}
		switch outcome {
		case reports.Failed:
			result.Failures = []reports.Failure{{Clause: clause}}
		case reports.KnownGap:
			result.Failures, result.Gaps = []reports.Failure{{Clause: clause, Gap: "g"}}, []reports.Gap{{ID: "g", Reason: "why"}}
		}
		report.Results = append(report.Results, result)
	}
	report.Summarize()
	return report
}

func TestVerdictsAndExitCodes(t *testing.T) {
	for _, test := range []struct {
		must, should reports.Outcome
		clause, role reports.Verdict
		exit         int
	}{
		{"passed", "passed", "passed", "conformant", 0},
		{"passed", "known-gap", "passed", "conformant", 0},
		{"passed", "unsupported", "passed", "conformant", 0},
		{"passed", "failed", "passed", "conformant", 1},
		{"passed", "not-run", "passed", "incomplete", 2},
		{"known-gap", "passed", "known-gap", "not-conformant", 0},
		{"failed", "error", "failed", "not-conformant", 1},
		{"gap-closed", "passed", "incomplete", "incomplete", 1},
		{"error", "passed", "incomplete", "incomplete", 2},
		{"unsupported", "passed", "untested", "incomplete", 0},
		{"unsupported", "unsupported", "untested", "untested", 2},
	} {
		g, report := NewWithT(t), sample(test.must, test.should)
		contract := report.Contracts[0]
		g.Expect([]reports.Verdict{contract.Clauses[0].Verdict, contract.Roles[0].Verdict, contract.Clauses[2].Verdict, contract.Roles[1].Verdict}).
			To(Equal([]reports.Verdict{test.clause, test.role, "untested", "untested"}), "%v", test)
		g.Expect(report.ExitCode()).To(Equal(test.exit), "%v", test)
	}
}

func TestNothingButAWholeRunConforms(t *testing.T) {
	for name, narrow := range map[string]func(*reports.Report){
		"label":                                  func(r *reports.Report) { r.Run.Filter.Label = "must" },
		"cell":                                   func(r *reports.Report) { r.Run.Filter.Cells = []string{"c/M"} },
		"scenario":                               func(r *reports.Report) { r.Run.Filter.Scenarios = []string{"mine.yaml"} },
		"debug":                                  func(r *reports.Report) { r.Run.Debug = true },
		"shard":                                  func(r *reports.Report) { r.Run.Filter.Shard = "1/1" },
		"interrupt":                              func(r *reports.Report) { r.Run.Error = "interrupted" },
		"a MUST broken in another clause's cell": func(r *reports.Report) { r.Results[1].Failures = []reports.Failure{{Clause: "M"}} },
	} {
		report := sample(reports.Passed, reports.Passed)
		narrow(report)
		report.Summarize()
		NewWithT(t).Expect(report.Contracts[0].Roles[0].Verdict).NotTo(Equal(reports.Conformant), name)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "<b>x</b> | [a](b)\n# h ``` \x1b[2J ]]>"
	g, report := NewWithT(t), sample(reports.Failed, reports.KnownGap)
	report.Subject.Name, report.Results[0].Failures[0].Seen, report.Results[1].Gaps[0] = hostile, hostile, reports.Gap{ID: "g", Reason: hostile, Link: "javascript:alert(1)"}

	markdown := report.Markdown()
	g.Expect(markdown).To(HavePrefix("# Compliance report: \\<b\\>x\\</b\\> \\| \\[a\\](b) \\# h \\`\\`\\` \ufffd\\[2J \\]\\]\\> \n"))
	g.Expect(markdown).To(And(ContainSubstring("\n````text\n"), ContainSubstring("See javascript:alert(1)\n")))
	g.Expect(markdown + report.Summary()).NotTo(ContainSubstring("\x1b"))

	var junit struct {
		Failure string `xml:"testsuite>testcase>failure"`
		Skipped []struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>skipped"`
	}
	text, err := report.JUnit()
	g.Expect(xml.Unmarshal(text, &junit), err).To(Succeed())
	g.Expect(junit.Failure).To(ContainSubstring("<b>x</b> | [a](b)"))
	g.Expect(junit.Skipped).To(ConsistOf(HaveField("Message", HavePrefix("KNOWN GAP: <b>"))))
}

func TestJUnitOfARunThatCouldNotTellIsNotGreen(t *testing.T) {
	NewWithT(t).Expect(sample(reports.Passed, reports.NotRun).JUnit()).To(ContainSubstring(`errors="1"`))
}

func TestFiles(t *testing.T) {
	g, dir, path := NewWithT(t), t.TempDir(), filepath.Join
	g.Expect(os.WriteFile(path(dir, "report.md"), []byte("mine"), 0o600)).To(Succeed())
	g.Expect(reports.Reset(dir)).To(MatchError(ContainSubstring("was not written by fleetproof")))
	g.Expect(os.Rename(path(dir, "report.md"), path(dir, "notes.md"))).To(Succeed())
	g.Expect(reports.Reset(dir)).To(Succeed())

	finished, report := sample(reports.Passed, reports.KnownGap), sample(reports.NotRun, reports.NotRun)
	for _, result := range finished.Results {
		g.Expect(result.Save(dir, nil)).To(Succeed())
	}
	g.Expect(report.Collect(dir)).To(Succeed())
	g.Expect(report.Write(dir)).To(Succeed())
	g.Expect(reports.Read(path(dir, "report.json"))).To(Equal(finished))
	g.Expect(contents(g, dir, "report.html")).To(ContainSubstring("KNOWN GAP: g"))

	g.Expect(reports.Reset(dir)).To(Succeed())
	g.Expect(filepath.Glob(path(dir, "[^.]*"))).To(ConsistOf(path(dir, "notes.md")))
}
