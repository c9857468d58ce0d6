package runner

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/judge"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

func TestHowACellInDoubtRunsAgain(t *testing.T) {
	const s = time.Second
	for name, test := range map[string]struct {
		judged judge.Judgement
		want   attempt
	}{
		"a late write in the steps":    {judge.Judgement{LateWrite: 60 * s}, attempt{lateWrite: 60 * s}},
		"one early in teardown":        {judge.Judgement{LateWrite: s, AfterLastRest: true}, attempt{lateWrite: s, afterLastRest: s}},
		"one late in teardown":         {judge.Judgement{LateWrite: 60 * s, AfterLastRest: true}, attempt{lateWrite: 5 * s, afterLastRest: 60 * s}},
		"an interrupted silence":       {judge.Judgement{Interrupted: 3 * s}, attempt{interrupted: 3 * s, alone: true}},
		"one that is known to be real": {judge.Judgement{Interrupted: 2 * s}, attempt{interrupted: 2 * s}},
	} {
		run := &plan.Plan{}
		run.Subject.Subject = &matrix.Subject{Budgets: matrix.Budgets{Patience: 5 * s}}
		run.Timing.Learn(reports.Result{Contract: "demo", Silences: map[string]float64{"keeper": 2}})
		c := &cell{result: test.judged, Case: &plan.Case{
			Plan: run, Contract: &contract.Contract{Contract: &matrix.Contract{Name: "demo"}}, Processes: []*matrix.Process{{Roles: []string{"keeper"}}},
		}}
		test.want.earlier = 1
		g := NewWithT(t)
		g.Expect(c.needsRerun()).To(BeTrue(), name)
		g.Expect(c.again().attempt).To(Equal(test.want), name)
	}
}
