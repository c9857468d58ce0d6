package judge

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/match"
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
		j.add(failure, j.owedBySubject(failure.Clause) && !j.waitedForAFake(step), "a fake")
		if !slices.Contains(j.Cell.Clauses, step.Clause) {
			j.unreached = fmt.Sprintf("the precondition %s was not reached, so the cell did not test %s", step.Name, strings.Join(j.Cell.Clauses, ", "))
		}
	}
	return err == nil && len(failures) == 0
}

// waitedForAFake is true if an eventually lacked only what a fake may write and the subject may not.
func (j *judgement) waitedForAFake(step record.Step) bool {
	if step.Eventually == nil || step.Eventually.Where != "" || ptr.Deref(step.Eventually.Count, 0) == 0 || j.Contract.Clause(step.Clause).Role == matrix.SchemaRole {
		return false
	}
	var subjects, fakes []string
	for actor, roles := range j.record.Actors {
		if j.isSubject(actor) {
			subjects = append(subjects, roles...)
		} else if j.Contract.Role(roles[0]).Ownership != "" {
			fakes = append(fakes, roles...)
		}
	}
	expectation, found, _ := j.seek(step, step.From, step.Until, true)
	paths := []string{"create"}
	if expectation.Candidates() >= *expectation.Count {
		paths = match.Paths(expectation.Match)
	} else if expectation.Target.Of != "" {
		return false
	}
	mayWrite := func(roles []string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			return check.MayWrite(j.Contract.Contract, roles, expectation.Target.Kind, path)
		})
	}
	return !found && expectation.Candidates() <= *expectation.Count && mayWrite(fakes) && !mayWrite(subjects)
}
