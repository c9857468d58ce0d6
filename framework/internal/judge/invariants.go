package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// Invariants returns all that are judged in a contract's cells.
func Invariants(c *contract.Contract) []check.Invariant {
	return append([]check.Invariant{staysUp(c, false)}, check.Invariants(c)...)
}

func (j *judgement) invariants() {
	if len(j.record.Actors) == 0 {
		return
	}
	for _, invariant := range Invariants(j.Contract) {
		coverage := j.invariant(invariant, j.record, "")
		if coverage.Exercised {
			j.exercised(j.clausesOf(invariant)...)
		}
		j.judged(invariant.Name, coverage.Writes)
	}
}

func (j *judgement) judged(invariant string, writes int) {
	if writes == 0 {
		return
	} else if j.result.Judged == nil {
		j.result.Judged = map[string]int{}
	}
	j.result.Judged[invariant] = writes
}

func (j *judgement) clausesOf(invariant check.Invariant) []string {
	if invariant.Clauses == nil && invariant.Name != contract.OwnFields && invariant.Name != contract.StaysUp {
		return j.Cell.Clauses
	}
	return invariant.Clauses
}

// invariant stops once it has as many unexplained breaches as a result shows. More could not change
// the outcome, and a subject that runs away makes thousands.
func (j *judgement) invariant(invariant check.Invariant, cell *record.Cell, prefix string) check.Coverage {
	stop := func() error {
		if j.Stop == nil {
			return nil
		}
		return j.Stop(invariant.Name)
	}
	if err := stop(); err != nil {
		j.cannotTell(fmt.Sprintf("invariant %s was not judged: %v", invariant.Name, err))
		return check.Coverage{}
	}
	var unexplained int
	return invariant.Judge(check.Input{Record: cell, History: j.history, IsSubject: j.isSubject, Stop: stop}, func(breach check.Breach) bool {
		breach.Seen = prefix + breach.Seen
		if j.charge(invariant, breach) && !slices.ContainsFunc(j.Gaps, func(gap matrix.Gap) bool { return gap.Explains(invariant.Name, breach.Seen) }) {
			unexplained++
		}
		return unexplained < maxShown
	})
}

// charge holds a breach against whoever caused it, and reports whether it counts.
func (j *judgement) charge(invariant check.Invariant, breach check.Breach) bool {
	switch bySubject := j.isSubject(breach.Author); {
	case breach.Author == history.Scenario && slices.Contains(j.Script.Breaks, invariant.Name):
		return false
	case breach.Clause == "":
		j.cannotTell(breach.Seen)
	case bySubject && !j.owedBySubject(breach.Clause):
		// The subject did another role's job, and badly. Its own fault is doing that job at all, which own-fields reports.
		return false
	default:
		j.add(check.BreachFailure(invariant, breach.Breach, j.Cell.Position), bySubject, cmp.Or(breach.Author, "a writer that bypassed the tap"))
		j.causes = append(j.causes, breach.Cause)
	}
	return true
}
