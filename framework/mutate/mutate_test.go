package mutate

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/runner"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

var bug = matrix.Mutant{Name: "bug", Clause: "A-1", Cell: "mine/cell"}

// runs returns a cell of the contract mine without the mutant, and with it.
func runs(id string, without, with reports.Outcome, failures ...reports.Failure) []reports.Result {
	return []reports.Result{{ID: id, Contract: "mine", Outcome: without}, {ID: id + suffix(bug), Contract: "mine", Outcome: with, Failures: failures}}
}

func TestOnlyAnUnexplainedFailureOfItsClauseCatchesAMutant(t *testing.T) {
	own, other, excused := reports.Failure{Clause: "A-1"}, reports.Failure{Clause: "A-10"}, reports.Failure{Clause: "A-1", Gap: "known"}
	for name, test := range map[string]struct {
		without, with reports.Outcome
		failures      []reports.Failure
		want          Outcome
	}{
		"its clause":                    {reports.Passed, reports.Failed, []reports.Failure{own}, Caught},
		"its clause among others":       {reports.Passed, reports.Failed, []reports.Failure{other, excused, own}, Caught},
		"another clause":                {reports.Passed, reports.Failed, []reports.Failure{other}, Survived},
		"a pass":                        {reports.Passed, reports.Passed, nil, Survived},
		"a racy gap":                    {reports.Passed, reports.KnownGap, []reports.Failure{excused}, Survived},
		"a racy gap and another clause": {reports.Passed, reports.Failed, []reports.Failure{excused, other}, Survived},
		"an error":                      {reports.Passed, reports.Error, nil, Error},
		"an error with a failure":       {reports.Passed, reports.Error, []reports.Failure{own}, Error},
		"no run":                        {reports.Passed, reports.NotRun, nil, Error},
		"a failure without it too":      {reports.Failed, reports.Failed, []reports.Failure{own}, Error},
		"an error without it":           {reports.Error, reports.Failed, []reports.Failure{own}, Error},
		"no run without it":             {reports.NotRun, reports.Failed, []reports.Failure{own}, Error},
		"a closed gap without it":       {reports.GapClosed, reports.Failed, []reports.Failure{own}, Error},
		"a known gap without it":        {reports.KnownGap, reports.Failed, []reports.Failure{own}, Unsupported},
		"a process outside the tap":     {reports.Passed, reports.Unsupported, nil, Unsupported},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(judge(bug, "mine", runs("mine/cell", test.without, test.with, test.failures...)).Outcome).To(Equal(test.want))
		})
	}
}

func TestAMutantIsJudgedByItsOwnCells(t *testing.T) {
	g := NewWithT(t)
	caught := runs("mine/cell/n=2", reports.Passed, reports.Failed, reports.Failure{Clause: "A-1"})
	g.Expect(judge(bug, "mine", append(runs("mine/cell/n=1", reports.Passed, reports.Passed), caught...))).
		To(And(HaveField("Outcome", Caught), HaveField("Cell.ID", caught[1].ID)), "one of its cells is enough")
	g.Expect(judge(bug, "mine", caught[1:]).Outcome).To(Equal(Error), "the run without it is missing")
	g.Expect(judge(bug, "theirs", caught).Outcome).To(Equal(Error), "another contract has a mutant with the same id")
	g.Expect(judge(matrix.Mutant{Name: "bu", Clause: "A-1"}, "mine", caught).Outcome).To(Equal(Error))
}

func TestADerivedMutantCountsOnlyIfItTookEffect(t *testing.T) {
	g := NewWithT(t)
	outcome := func(cell reports.Outcome, message, void string) Result {
		return judgeDerived(bug, reports.Result{Outcome: cell, Message: message}, void)
	}
	caught, survived, unknown, idle := outcome(reports.Failed, "", ""), outcome(reports.Passed, "", ""), outcome(reports.Error, "", ""), outcome(reports.Passed, runner.MutantIdle, "")
	for want, results := range map[Outcome][]Result{
		Caught:      {caught, best([]Result{idle, survived, unknown, caught})},
		Survived:    {survived, outcome(reports.KnownGap, "", ""), best([]Result{idle, survived})},
		Error:       {unknown, outcome(reports.NotRun, "", ""), best([]Result{survived, unknown})},
		Unsupported: {idle, outcome(reports.Failed, "", "the API server refuses it"), outcome(reports.Unsupported, "", "")},
	} {
		g.Expect(results).To(HaveEach(HaveField("Outcome", want)))
	}
}

func TestOnlyNamesAWholeClauseOrMutant(t *testing.T) {
	mutant := matrix.Mutant{Name: "bug", Clause: "A-10"}
	for only, want := range map[string]bool{"": true, "A-10": true, "A-10.bug": true, "A-1": false, "A-10.b": false} {
		NewWithT(t).Expect(Options{Only: only}.keeps(mutant)).To(Equal(want), only)
	}
}
