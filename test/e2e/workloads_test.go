package e2e_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

var workloads = []string{"--matrix", "examples/workloads", "--subject", "examples/workloads/subject.yaml", "--parallel", "3"}

func TestKubeControllerManagerKeepsTheWorkloadsContract(t *testing.T) {
	u := newUser(t)
	u.verify(0, append([]string{"--require-complete"}, workloads...)...)
	outcomes := u.outcomes()
	for _, cell := range []string{"workloads/rollover-unseen", "workloads/creation-unseen", "workloads/deadline-after-crash"} {
		u.Expect(outcomes).To(HaveKeyWithValue(cell, reports.KnownGap))
		delete(outcomes, cell)
	}
	u.Expect(outcomes).To(HaveEach(reports.Passed))
	u.Expect(len(outcomes)).To(BeNumerically(">=", 60))
}

func TestEveryWorkloadsClauseCatchesAMutant(t *testing.T) {
	u := newUser(t)
	contracts, err := suites.Contracts(root + "/examples/workloads")
	u.Expect(err).NotTo(HaveOccurred())
	var clauses []string
	for _, contract := range contracts {
		if contract.Name != "workloads" {
			continue
		}
		for _, clause := range contract.Clauses {
			clauses = append(clauses, clause.ID)
		}
	}
	u.Expect(len(clauses)).To(BeNumerically(">=", 20))

	output := u.run(0, binary, append([]string{"mutate"}, workloads...)...)
	for _, clause := range clauses {
		u.Expect(output).To(MatchRegexp(`(?m)^caught +%s\.`, clause))
	}
}
