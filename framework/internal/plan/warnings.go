package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

// Warnings names what is probably a mistake in a contract that loads: files that it passes over,
// rejections that any refusal would satisfy, and clauses that nothing checks.
func Warnings(definition *contract.Contract) []string {
	p := newPlan(Options{Subject: subject.Subject{Subject: &matrix.Subject{}}})
	var cases []*Case
	checked, listed := map[string]bool{}, map[string]bool{}
	for _, scenario := range definition.Scenarios {
		for _, cell := range scenario.Cells {
			if c, err := p.Case(definition, cell); err == nil {
				cases = append(cases, c)
				for _, clause := range cell.Clauses {
					listed[clause] = true
				}
				for _, step := range c.Script.Steps {
					checked[step.Clause] = checked[step.Clause] || step.Checks()
				}
			}
		}
	}
	for _, role := range definition.Roles {
		checked[role.Ownership], checked[role.StaysUp], checked[role.Rests], checked[role.SameEnd] = true, true, true, true
	}
	for _, rule := range slices.Concat(definition.Contract.Invariants, definition.ConvergenceRules) {
		checked[rule.Clause] = true
	}
	warnings := slices.Concat(definition.Warnings, stepWarnings(cases))
	for i, clause := range definition.Clauses {
		inGo := slices.ContainsFunc(definition.Invariants, func(invariant contract.Invariant) bool {
			return len(invariant.Clauses) == 0 || slices.Contains(invariant.Clauses, clause.ID)
		})
		if at := definition.At("clauses", strconv.Itoa(i)); !checked[clause.ID] && !inGo {
			warnings = append(warnings, at.Errorf("nothing checks %s, so it can never pass: charge a step or an invariant to it", clause.ID).Error())
		} else if !listed[clause.ID] {
			warnings = append(warnings, at.Errorf("no scenario lists %s under clauses, so it can fail but never pass", clause.ID).Error())
		}
	}
	return warnings
}

func stepWarnings(cases []*Case) (warnings []string) {
	for _, c := range cases {
		for _, step := range c.Script.Steps {
			if step.Expect == matrix.Rejected && step.Saying == "" {
				warnings = append(warnings, fmt.Sprintf("%s: a refusal for some other reason would pass too; give the one that the step means, with saying", step.Position))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(warnings)))
}
