package main

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

func TestOnlyItsOwnClauseCatchesAMutant(t *testing.T) {
	g, m := NewWithT(t), mutant{clause: "A"}
	result := func(outcome reports.Outcome, tested, broken string) reports.Result {
		return reports.Result{Outcome: outcome, Clauses: []string{tested}, Failures: []reports.Failure{{Clause: broken}}}
	}
	g.Expect(m.judge(result(reports.Failed, "A", "A"))).To(Succeed())
	g.Expect(m.judge(result(reports.Failed, "A", "B"))).To(MatchError(ContainSubstring("only by another clause")))
	g.Expect(m.judge(result(reports.Failed, "B", "A"))).To(MatchError(ContainSubstring("not one of its clause's")))
	g.Expect(m.judge(result(reports.Error, "A", "A"))).To(MatchError(ContainSubstring("survived")))
	m.control = true
	g.Expect(m.judge(result(reports.Failed, "A", "A"))).To(MatchError(ContainSubstring("proves nothing")))
}

func everyContract(t *testing.T) []*framework.Contract {
	t.Helper()
	options, err := suites.Request{Subject: "hardened", Matrices: []string{"../../examples/hcp"}}.Options()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return options.Contracts
}

func TestEveryClauseHasAMutant(t *testing.T) {
	g := NewWithT(t)
	contracts := everyContract(t)
	g.Expect(uncovered(contracts, all(contracts))).To(BeEmpty())
	g.Expect(uncovered(contracts, all(contracts)[1:])).To(ConsistOf(MatchError("clause SCHEMA-1 has no mutant")))
	g.Expect(uncovered(contracts, inGo())).To(ContainElement(MatchError("clause ISSUER-3 has no mutant")))
}

// A process finds its mutant in Go by the id, so a listed one with the same id would have both bugs.
func TestNoTwoMutantsShareAnID(t *testing.T) {
	g, seen := NewWithT(t), map[string]bool{}
	for _, m := range all(everyContract(t)) {
		g.Expect(seen[m.id()]).To(BeFalse(), m.id())
		seen[m.id()] = true
	}
}
