package reports_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// checked is a conformant run of this release, which records its checks. Cell c/M checks the MUST and c/S the SHOULD.
func checked() *reports.Report { return withChecks(conformant("acme", "v1")) }

func withChecks(report *reports.Report) *reports.Report {
	report.Contracts[0].Invariants = []reports.Invariant{{Name: "stays-up", Clauses: []string{"M"}}}
	for i := range report.Results {
		if result := &report.Results[i]; result.Outcome != reports.NotRun {
			result.Exercised, result.Roles, result.WatchedSeconds = slices.Clone(result.Clauses), []string{"real"}, 2
		}
	}
	report.Summarize()
	return report
}

func TestVerdictsFollowTheChecksThatWereMade(t *testing.T) {
	type cells = []reports.Result
	m, s, both := []string{"M"}, []string{"S"}, []string{"M", "S"}
	brokeS, knownS := []reports.Failure{{Clause: "S"}}, []reports.Failure{{Clause: "S", Gap: "g"}}
	unmadeM := []reports.Check{{Name: "later", Clause: "M"}}
	kept := reports.Result{Outcome: "passed", Clauses: both, Exercised: both}
	for name, test := range map[string]struct {
		cells              cells
		must, should, role reports.Verdict
	}{
		"all checked":                  {cells{kept}, "passed", "passed", "conformant"},
		"a MUST that nothing checks":   {cells{{Outcome: "passed", Clauses: both, Exercised: s}}, "untested", "passed", "incomplete"},
		"a SHOULD that nothing checks": {cells{{Outcome: "passed", Clauses: both, Exercised: m}}, "passed", "untested", "conformant"},
		"nothing checked":              {cells{{Outcome: "passed", Clauses: both}}, "untested", "untested", "untested"},
		"checked in another cell":      {cells{{Outcome: "passed", Clauses: m}, {Outcome: "passed", Clauses: s, Exercised: both}}, "passed", "passed", "conformant"},
		"checked only in an error":     {cells{{Outcome: "passed", Clauses: m}, {Outcome: "error", Clauses: s, Exercised: both}}, "incomplete", "incomplete", "incomplete"},
		"named by no cell":             {cells{{Outcome: "passed", Clauses: s, Exercised: both}}, "untested", "passed", "incomplete"},
		"a SHOULD broken last":         {cells{{Outcome: "failed", Clauses: both, Exercised: both, Failures: brokeS}}, "passed", "failed", "conformant"},
		"a gap in a SHOULD":            {cells{{Outcome: "known-gap", Clauses: both, Exercised: both, Failures: knownS}}, "passed", "known-gap", "conformant"},
		"a gap closed":                 {cells{{Outcome: "gap-closed", Clauses: both, Exercised: both}}, "passed", "passed", "conformant"},
		"a MUST left unmade":           {cells{{Outcome: "failed", Clauses: both, Exercised: s, Failures: brokeS, Unmade: unmadeM}}, "incomplete", "failed", "incomplete"},
		"unmade where it is not named": {cells{kept, {Outcome: "known-gap", Clauses: s, Failures: knownS, Unmade: unmadeM}}, "incomplete", "known-gap", "incomplete"},
		"one more cell is an error":    {cells{kept, {Outcome: "error", Clauses: m}}, "incomplete", "passed", "incomplete"},
		"one more cell is not run":     {cells{kept, {Outcome: "not-run", Clauses: m}}, "incomplete", "passed", "incomplete"},
		"one more cell is unsupported": {cells{kept, {Outcome: "unsupported", Clauses: m}}, "incomplete", "passed", "incomplete"},
		"an error in a SHOULD's cell":  {cells{kept, {Outcome: "error", Clauses: s}}, "passed", "incomplete", "conformant"},
		"the only cell is an error":    {cells{{Outcome: "error", Clauses: both}}, "incomplete", "incomplete", "incomplete"},
		"the only cell is unsupported": {cells{{Outcome: "unsupported", Clauses: both}}, "untested", "untested", "untested"},
		"broken and unmade":            {cells{{Outcome: "failed", Clauses: m, Failures: []reports.Failure{{Clause: "M"}}, Unmade: unmadeM}}, "failed", "untested", "not-conformant"},
		"checked in another contract":  {cells{{Outcome: "passed", Clauses: both}, {Contract: "2", Outcome: "passed", Exercised: both}}, "untested", "untested", "untested"},
	} {
		report := checked()
		report.Results = test.cells
		for i := range report.Results {
			report.Results[i].Contract = "c" + report.Results[i].Contract
		}
		report.Summarize()
		contract := report.Contracts[0]
		NewWithT(t).Expect([]reports.Verdict{contract.Clauses[0].Verdict, contract.Clauses[1].Verdict, contract.Roles[0].Verdict}).
			To(Equal([]reports.Verdict{test.must, test.should, test.role}), name)
	}
}

func TestARoleThatKeptNothingDoesNotConform(t *testing.T) {
	for _, test := range []struct {
		should        reports.Outcome
		earlier, role reports.Verdict
	}{{"passed", "conformant", "conformant"}, {"failed", "conformant", "incomplete"}, {"known-gap", "conformant", "incomplete"}, {"error", "conformant", "incomplete"}} {
		g, report := NewWithT(t), sample(reports.Unsupported, test.should)
		report.Contracts[0].Clauses[0].Role = "fake"
		report.Summarize()
		g.Expect(report.Contracts[0].Roles[0].Verdict).To(Equal(test.earlier), "an earlier release's report keeps its verdict: %v", test)
		g.Expect(withChecks(report).Contracts[0].Roles[0].Verdict).To(Equal(test.role), "%v", test)
	}
}

func TestInvariantsCountTheirWrites(t *testing.T) {
	g, report := NewWithT(t), withProposal(checked(), false)
	invariants := append(report.Contracts[0].Invariants, reports.Invariant{Name: "busy", Clauses: []string{"M"}, Writes: 99},
		reports.Invariant{Name: "idle", Clauses: []string{"F", "S"}}, reports.Invariant{Name: "of-the-fake", Clauses: []string{"F"}})
	report.Contracts[0].Invariants = invariants
	for i := range report.Results {
		report.Results[i].Judged = map[string]int{"busy": i + 1}
	}
	g.Expect(reports.Validate(save(g, report, t.TempDir(), "r.json"))).To(ConsistOf(HaveSuffix("invariants/1/writes: says 99, but the results give 3")))

	report.Summarize()
	rendered := formats(g, report)
	delete(rendered, "junit")
	g.Expect(rendered).To(HaveEach(MatchRegexp(`These invariants of c judged no write: idle[\n<]`)))
	g.Expect(rendered["markdown"]).To(ContainSubstring("| busy | M | 3 |\n| idle | F, S | 0 |\n| of-the-fake | F | 0 |"))
	g.Expect(rendered["html"]).To(And(ContainSubstring("<dt>busy</dt><dd>judged 3 writes"), ContainSubstring("<dt>stays-up</dt><dd>judged 0 writes")))
}

func TestFormatsSayWhatWasRunAndWhatWasNot(t *testing.T) {
	g, report := NewWithT(t), withChecks(sample(reports.Failed, reports.KnownGap))
	report.Run.Warnings, report.Run.HarnessCommit, report.Run.APIServer = []string{"a loose pattern", hostile}, "abc123", []string{"--v=2"}
	report.Subject.Access = []reports.Access{{Process: "p", OtherWrites: []string{"create secrets", hostile}}}
	report.Subject.UncoveredCRDs = []string{"gadgets.acme.dev"}
	report.Subject.Config = &reports.SubjectConfig{
		Settings: map[string]string{"colour": "red", "z": hostile}, ReactsWithin: "700ms", Budgets: map[string]string{"patience": "17s"},
		Processes: []reports.Process{{Name: "p", Roles: []string{"real"}, Arguments: []string{"run", "--fast", hostile}}},
	}
	report.Results[0].Unmade, report.Results[0].OmittedEvents = []reports.Check{{Name: "second", Clause: "S"}, {Name: hostile}}, 12
	report.Results[1].Unmade = []reports.Check{{Name: "third", Clause: "M"}}

	rendered := formats(g, report)
	delete(rendered, "junit")
	for _, says := range []string{"Warning: a loose pattern", "create secrets", "not checked: second (S)", "not checked: third (M)", "timeline is cut, and leaves out 12 events"} {
		g.Expect(rendered).To(HaveEach(ContainSubstring(says)))
	}
	delete(rendered, "text")
	for _, says := range []string{"abc123", "--v=2", "colour=red", "700ms", "patience=17s", "run --fast", "gadgets.acme.dev"} {
		g.Expect(rendered).To(HaveEach(ContainSubstring(says)))
	}
	g.Expect(rendered["html"]).NotTo(ContainSubstring("<img src=x"))
	g.Expect(rendered["markdown"]).To(ContainSubstring(`Warning: \<img`))
}

func TestJUnitTimesAddUpToTheWallTime(t *testing.T) {
	g, report := NewWithT(t), withProposal(checked(), false)
	report.Run.DurationSeconds, report.Contracts[1].Invariants = 8, report.Contracts[0].Invariants
	for i, seconds := range []float64{6, 6, 3, 1} {
		report.Results[i].DurationSeconds = seconds
	}
	g.Expect(report.JUnit()).To(MatchRegexp(`(?s)<testsuite name="c"[^>]* time="6">.*<testsuite name="p[^>]* time="2">`))
}
