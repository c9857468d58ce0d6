package reports_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestOnlyAnotherShardsCellsAreExcused(t *testing.T) {
	for _, test := range []struct {
		shard       string
		owner, exit int
	}{{"1/2", 2, 0}, {"1/2", 1, 2}, {"1/2", 0, 2}, {"1/2", 3, 2}, {"", 2, 2}, {"3/2", 2, 2}} {
		report := sample(reports.Passed, reports.NotRun)
		report.Run.Filter.Shard, report.Results[0].Shard, report.Results[1].Shard = test.shard, 1, test.owner
		report.Summarize()
		NewWithT(t).Expect(report.ExitCode()).To(Equal(test.exit), "%+v", test)
	}
}

func TestAShardShowsOnlyItsOwnCells(t *testing.T) {
	g := NewWithT(t)
	rendered := formats(g, shardOf(1))
	for format, text := range rendered {
		// The clause S is listed in every shard.
		g.Expect(strings.ReplaceAll(text, "clause/c/S", "")).NotTo(Or(ContainSubstring("c/S"), ContainSubstring("1 not-run")), format)
	}
	g.Expect(rendered["text"]).To(And(ContainSubstring("shard 1/2"), ContainSubstring("1 passed, 0 failed (1 left to other shards)")))
	g.Expect(rendered["junit"]).To(ContainSubstring(`tests="1" failures="0" errors="0" skipped="0"`))

	empty := shardOf(1)
	empty.Run.Filter.Shard, empty.Results[0].Outcome = "3/3", reports.NotRun
	empty.Summarize()
	g.Expect(empty.ExitCode()).To(Equal(reports.ExitUnknown))
	g.Expect(empty.Summary()).To(ContainSubstring("No cell fell to this shard"))
}

func TestRequireComplete(t *testing.T) {
	g, report := NewWithT(t), withProposal(sample(reports.Passed, reports.Passed), true)
	report.Run.RequireComplete = true
	g.Expect(report.ExitCode()).To(Equal(reports.ExitOK), "an undeclared contract is not required")

	report.Results[1].Outcome, report.Results[1].Message = reports.Unsupported, "needs member clusters"
	report.Summarize()
	g.Expect(report.ExitCode()).To(Equal(reports.ExitFailed))
	rendered := formats(g, report)
	g.Expect(rendered["junit"]).To(ContainSubstring(`<failure message="unsupported, in a run with --require-complete"`))
	delete(rendered, "junit")
	g.Expect(rendered).To(HaveEach(ContainSubstring("fails --require-complete with 1 unsupported cell, such as c/S: needs member clusters")))
}

func TestProvisionalContracts(t *testing.T) {
	g := NewWithT(t)
	g.Expect(formats(g, sample(reports.Passed, reports.Passed))).NotTo(ContainElement(ContainSubstring("provisional")))
	g.Expect(formats(g, withProposal(sample(reports.Passed, reports.Passed), false))).To(HaveEach(ContainSubstring("provisional")))

	undeclared := withProposal(sample(reports.Passed, reports.Passed), true)
	rendered := formats(g, undeclared)
	g.Expect(strings.Count(rendered["text"], "\n  p ")).To(Equal(1))
	g.Expect(rendered).To(HaveEach(ContainSubstring("provisional, and not declared by the subject: 2 cells untested")))
	g.Expect(rendered["markdown"]).To(MatchRegexp(`<details><summary>2 cells[^<]*</summary>[^<]*p/one[^<]*</details>`))

	undeclared.Results[2].Outcome, undeclared.Results[2].Failures = reports.Failed, []reports.Failure{{Clause: "P"}}
	undeclared.Summarize()
	g.Expect(formats(g, undeclared)).To(HaveEach(ContainSubstring("p/one")), "a failure is never folded away")
}

func TestClustersAndAccess(t *testing.T) {
	g, report := NewWithT(t), sample(reports.Failed, reports.Passed)
	report.Run.Clusters = []string{"hub", "member-1"}
	report.Subject.Access = []reports.Access{
		{Process: "root"}, {Process: "fine", ServiceAccount: "ns/fine"}, {Process: "short", ServiceAccount: "ns/short", Forbidden: []string{"create pods"}},
	}
	report.Results[0].Timeline = []reports.Event{{Actor: "agent", Cluster: "member-1", Action: "created", Object: "Pod a"}}
	rendered := formats(g, report)
	delete(rendered, "junit")
	g.Expect(rendered).To(HaveEach(And(
		ContainSubstring("hub, member-1"), ContainSubstring("created Pod a on member-1"), ContainSubstring("ran as admin"),
		ContainSubstring("ran as ns/fine and was refused nothing"), MatchRegexp(`ran as ns/short and was refused with 403:\s+create pods`))))
}

func TestColourLine(t *testing.T) {
	g := NewWithT(t)
	g.Expect(reports.Result{ID: "a", Outcome: reports.Passed}.ColourLine()).To(Equal("\x1b[32mpassed\x1b[0m      a (0.00s)"))
	g.Expect(reports.Result{ID: "\x1b[2J", Outcome: reports.Failed}.ColourLine()).To(Equal("\x1b[31mfailed\x1b[0m      \ufffd[2J (0.00s)"))
}
