package suites_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func TestMatchers(t *testing.T) {
	g := NewWithT(t)
	g.Expect([]reports.Result{{Outcome: reports.Passed}, {Outcome: reports.KnownGap}}).To(HaveEach(suites.KeepTheContract()))
	for _, outcome := range []reports.Outcome{reports.Failed, reports.GapClosed, reports.Error, reports.Unsupported, reports.NotRun} {
		g.Expect(reports.Result{Outcome: outcome}).NotTo(suites.KeepTheContract())
	}
	g.Expect(suites.KeepTheContract().FailureMessage(reports.Result{ID: "claim/x", Outcome: reports.Failed})).To(HavePrefix("The outcome is failed for claim/x"))

	report := &reports.Report{Contracts: []reports.Contract{{Name: "claim", Roles: []reports.Role{
		{Name: "issuer", Verdict: reports.Conformant}, {Name: "hub", Verdict: reports.Incomplete},
	}}}}
	g.Expect(report).To(And(suites.Conform("claim", "issuer"), Not(suites.Conform("claim", "hub"))))
	g.Expect(suites.Conform("claim", "hub").FailureMessage(report)).To(HavePrefix("Expected the hub of claim to conform:"))
	g.Expect(suites.Conform("claim", "isuer").Match(report)).Error().To(MatchError(ContainSubstring(`no role "isuer"`)))
}

func TestMatchersPrintNoWorkflowCommand(t *testing.T) {
	result := reports.Result{Outcome: reports.Error, Message: "its log:\n::error::a\r::error::b ##[error]c"}
	NewWithT(t).Expect([]string{
		suites.KeepTheContract().FailureMessage(result),
		suites.KeepTheContract().NegatedFailureMessage(result),
		suites.Conform("claim", "hub").FailureMessage(&reports.Report{Results: []reports.Result{result}}),
	}).To(HaveEach(And(ContainSubstring(": :error::a"), Not(MatchRegexp(`[\r\n]\s*::|##\[`)))))
}
