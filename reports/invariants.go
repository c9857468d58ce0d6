package reports

import (
	"slices"
	"strings"
)

// staysUp is the invariant that judges exits and panics, so that it says nothing to have judged no write.
const staysUp = "stays-up"

// recordsChecks reports whether the contract's results say which checks were made.
func (c Contract) recordsChecks() bool { return len(c.Invariants) > 0 }

func (r *Report) countJudgedWrites(contract Contract) {
	for i := range contract.Invariants {
		invariant := &contract.Invariants[i]
		invariant.Writes = 0
		for _, result := range r.Results {
			if result.Contract == contract.Name {
				invariant.Writes += result.Judged[invariant.Name]
			}
		}
	}
}

// idleInvariants names the invariants of tested roles that judged no write.
func (r *Report) idleInvariants(contract Contract) (names []string) {
	tested := map[string]bool{}
	for _, role := range contract.Roles {
		// A role whose clauses all rest on idle invariants is untested, although it ran.
		tested[role.Name] = role.Real && (role.Verdict != Untested || slices.ContainsFunc(r.Results, func(result Result) bool {
			return result.Contract == contract.Name && slices.Contains(result.Roles, role.Name)
		}))
	}
	for _, invariant := range contract.Invariants {
		owed := slices.ContainsFunc(contract.Clauses, func(clause Clause) bool { return tested[clause.Role] && slices.Contains(invariant.Clauses, clause.ID) })
		if owed && invariant.Writes == 0 && invariant.Name != staysUp {
			names = append(names, invariant.Name)
		}
	}
	return names
}

func (i Invariant) clauseList() string { return strings.Join(i.Clauses, ", ") }
