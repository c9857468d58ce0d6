package runner

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

func TestAMutantThatDidNothingFailsNoCell(t *testing.T) {
	g := NewWithT(t)
	after := func(mutant *matrix.Mutant, outcome reports.Outcome, hit bool, fault error) reports.Outcome {
		c := &cell{Case: &plan.Case{Mutant: mutant}, record: &record.Cell{}, mutantHit: hit, mutantFault: fault}
		c.result.Outcome = outcome
		c.discountMutant()
		return c.result.Outcome
	}
	mutant, fault := &matrix.Mutant{}, errors.New("no such key")
	g.Expect(after(nil, reports.Failed, false, nil)).To(Equal(reports.Failed))
	g.Expect(after(mutant, reports.Failed, true, nil)).To(Equal(reports.Failed))
	g.Expect(after(mutant, reports.Failed, false, nil)).To(Equal(reports.Error))
	g.Expect(after(mutant, reports.Passed, false, nil)).To(Equal(reports.Passed))
	g.Expect(after(mutant, reports.Failed, false, fault)).To(Equal(reports.Error))
	g.Expect(after(mutant, reports.Passed, false, fault)).To(Equal(reports.Error))
}
