package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// unmade lists the checks from a step on. An action that was never taken leaves the invariants of the cell's clauses untried on it.
func (j *judgement) unmade(from int) {
	rest := j.Script.Steps[min(from, len(j.Script.Steps)):]
	for _, step := range rest {
		if step.Checks() {
			j.unmadeCheck(step.Name, step.Clause)
		}
	}
	if !slices.ContainsFunc(rest, func(step matrix.Step) bool { return !step.Waits() }) {
		return
	}
	for _, invariant := range Invariants(j.Contract) {
		for _, clause := range j.clausesOf(invariant) {
			if slices.Contains(j.Cell.Clauses, clause) {
				j.unmadeCheck(invariant.Name, clause)
			}
		}
	}
}

func (j *judgement) unmadeCheck(name, clause string) {
	if unmade := (reports.Check{Name: name, Clause: clause}); j.owedBySubject(clause) && !slices.Contains(j.result.Unmade, unmade) {
		j.result.Unmade = append(j.result.Unmade, unmade)
	}
}

func (j *judgement) held(step record.Step, failures []reports.Failure, err error) bool {
	if err != nil {
		j.cannotTell(fmt.Sprintf("%s (%s): %v", step.Name, step.Position, err))
	} else if step.Checks() && step.Ended != nil {
		j.exercised(step.Clause)
	}
	for _, failure := range failures {
		if step.Otherwise != "" {
			j.cannotTell(fmt.Sprintf("%s (%s): the cell cannot tell without this: expected %s; seen: %s", step.Name, step.Position, failure.Expected, failure.Seen))
			continue
		}
		other := j.waitedForAnother(step)
		if missing := j.leftToTheControlPlane(step); missing != "" {
			j.needsControllers = true
			j.cannotTell(fmt.Sprintf("%s (%s): %s, and this cluster has none; add needs: {garbageCollection: [%s]}", step.Name, step.Position, missing, step.Cluster))
			continue
		}
		j.add(failure, j.owedBySubject(failure.Clause) && other == "", cmp.Or(other, "a fake"))
		if !slices.Contains(j.Cell.Clauses, step.Clause) {
			j.unreached = fmt.Sprintf("the precondition %s was not reached, so the cell did not test %s", step.Name, strings.Join(j.Cell.Clauses, ", "))
		}
	}
	return err == nil && len(failures) == 0
}
