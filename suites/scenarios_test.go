package suites_test

import (
	"regexp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites"
)

// eachCell expands every cell of the bundled contracts and of the example.
func eachCell(t *testing.T, visit func(*matrix.Cell, []matrix.Step)) {
	t.Helper()
	g := NewWithT(t)
	contracts, err := suites.Contracts("../examples/hcp")
	g.Expect(contracts, err).NotTo(BeEmpty())
	var definitions []*matrix.Contract
	for _, contract := range contracts {
		definitions = append(definitions, contract.Contract)
	}
	settings := matrix.DefaultSettings(definitions...)
	for _, contract := range definitions {
		for _, scenario := range contract.Scenarios {
			for _, cell := range scenario.Cells {
				script, err := cell.Script(settings)
				g.Expect(err).NotTo(HaveOccurred(), cell.ID)
				visit(cell, script.Steps)
			}
		}
	}
}

func TestEveryRejectionSaysWhy(t *testing.T) {
	// No step means any of these.
	unrelated := []string{
		`Thing.example.com "a" is invalid: spec.other: Invalid value: "b": it is wrong`,
		`Thing.example.com "a" is invalid: [spec.other: Required value, <nil>: Invalid value: null: some validation rules were not checked ` +
			`because the object was invalid; correct the existing errors to complete validation]`,
		`things.example.com "a" is forbidden: User "b" cannot patch resource "things" in API group "example.com" at the cluster scope`,
	}
	rejections := 0
	eachCell(t, func(cell *matrix.Cell, steps []matrix.Step) {
		for _, step := range steps {
			if step.Expect != matrix.Rejected {
				continue
			}
			rejections++
			if step.Saying == "" {
				t.Errorf("%s: %s takes any refusal: give it a saying", cell.ID, step.Name)
			} else if i := slices.IndexFunc(unrelated, regexp.MustCompile(step.Saying).MatchString); i >= 0 {
				t.Errorf("%s: %s takes an unrelated refusal: %s", cell.ID, step.Name, unrelated[i])
			}
		}
	})
	NewWithT(t).Expect(rejections).To(BeNumerically(">", 0))
}

func TestACellChecksEachClauseThatItLists(t *testing.T) {
	// Invariants in Go judge these, and do not declare their clauses.
	judgedInGo := []string{"ISSUER-11", "ISSUER-27", "PROVISIONER-4", "APPLIER-5", "APPLIER-18"}
	eachCell(t, func(cell *matrix.Cell, steps []matrix.Step) {
		checked := slices.Clone(judgedInGo)
		for _, role := range cell.Contract.Roles {
			checked = append(checked, role.Ownership, role.StaysUp)
		}
		for _, invariant := range cell.Contract.Invariants {
			checked = append(checked, invariant.Clause)
		}
		for _, step := range steps {
			if step.Expectation() != nil || step.Expect != "" || step.Await != "" {
				checked = append(checked, step.Clause)
			}
		}
		for _, clause := range cell.Clauses {
			if !slices.Contains(checked, clause) {
				t.Errorf("%s lists %s, and nothing is charged to that", cell.ID, clause)
			}
		}
	})
}
