package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// steps judges each step in turn, as far as the first that did not hold. It reports whether all ran and held.
func (j *judgement) steps() bool {
	for i, step := range j.record.Steps {
		if failures, err := j.step(step); !j.held(step, failures, err) {
			j.unmade(i + 1)
			// The steps before it have their promises to keep all the same.
			if len(failures) > 0 && j.record.End != nil && i+1 == len(j.record.Steps) {
				j.untilTheEnd(j.record.Steps[:i+1], 1)
			}
			return false
		}
	}
	switch {
	case j.record.SubjectEnded:
		// The invariant stays-up reports it.
	case j.record.Error != "":
		j.cannotTell(j.record.Error)
	case j.record.End == nil || len(j.record.Steps) != len(j.Script.Steps):
		j.cannotTell("the steps stopped early, though each that ran held")
	default:
		return j.untilTheEnd(j.record.Steps, 0) && j.faultsHit()
	}
	// The last step that began may not have ended.
	made := len(j.record.Steps)
	if made > 0 && j.record.Steps[made-1].Ended == nil {
		made--
	}
	j.unmade(made)
	return false
}

func (j *judgement) step(step record.Step) (failures []reports.Failure, err error) {
	var failure *reports.Failure
	switch {
	case step.Holds != nil || step.Never != nil:
		// A subject that never settles may have broken the expectation first, which says more.
		failure, err = j.always(step, step.Until)
	case step.NoWrites != nil:
		failure = j.noWrites(step, step.Ended)
	case step.Command != nil:
		failure, err = check.Ending(step.Step, step.Command)
	case step.Answer != nil:
		failure, err = check.Answer(step.Step, step.Answer)
	case step.Ended == nil:
	case step.Eventually != nil:
		if failure, err = j.sometime(step, step.From, step.Until, "eventually", ""); failure == nil && err == nil {
			failure, err = j.inOrder(step)
		}
	case step.Awaited != "":
		failure = check.StepFailure(step.Step, step.Awaited, "it made none")
	case step.Converge != nil:
		convergence := check.Convergence(j.Contract)
		for _, breach := range convergence.Judge(j.record.HistoryUntil(step.Ended)) {
			if breach.Clause == "" {
				return nil, errors.New(breach.Seen)
			}
			failures = append(failures, check.BreachFailure(check.FromGo(convergence), breach, step.Position))
		}
		for _, rule := range j.Contract.ConvergenceRules {
			j.exercised(rule.Clause)
		}
	}
	return append(failures, listOf(failure)...), err
}

func listOf(failure *reports.Failure) []reports.Failure {
	if failure == nil {
		return nil
	}
	return []reports.Failure{*failure}
}

// seek looks for a state between two revisions in which a step's expectation has the given truth.
func (j *judgement) seek(step record.Step, from, until uint64, truth bool) (*check.Expectation, bool, error) {
	expectation := check.NewExpectation(j.Contract.Contract, j.Schemas, j.Script, step, from)
	versions := step.Samples
	if expectation.Metric == "" {
		cluster := j.record.Clusters[matrix.MembersFor(step.Cluster)]
		versions = record.OfKind(cluster.Versions, expectation.Target.Kind, max(from, until))
		// A check that names an object which is older than the cell would otherwise be blind to what is done to it.
		if expectation.Target.Name != "" && step.Eventually == nil && len(cluster.Older) > 0 {
			versions = append(versions, record.OfKind(cluster.Older, expectation.Target.Kind, max(from, until))...)
			slices.SortStableFunc(versions, func(a, b history.Version) int { return cmp.Compare(a.Revision, b.Revision) })
		}
	}
	found, err := expectation.Seek(versions, truth)
	return expectation, found, err
}

func (j *judgement) always(step record.Step, until uint64) (*reports.Failure, error) {
	expectation, broken, err := j.seek(step, step.From, until, false)
	if !broken || err != nil {
		return nil, err
	}
	if expectation.Metric == "" {
		j.causes = append(j.causes, check.Cause{Cluster: matrix.MembersFor(step.Cluster), Revision: expectation.At})
	}
	return check.StepFailure(step.Step, expectation.Expected("at every moment"), expectation.Seen()), nil
}

func (j *judgement) sometime(step record.Step, from, until uint64, when, prefix string) (*reports.Failure, error) {
	expectation, found, err := j.seek(step, from, until, true)
	if found || err != nil {
		return nil, err
	}
	return check.StepFailure(step.Step, expectation.Expected(when), prefix+expectation.Seen()), nil
}

// untilTheEnd holds the checks after the last action to all that was seen until the cell ended, leaving out the last few steps.
// A state that the subject only passed through is not where it ended, and what must not happen must not happen later either.
func (j *judgement) untilTheEnd(steps []record.Step, leftOut int) bool {
	last := afterLastAction(steps)
	for i, step := range last[:max(len(last)-leftOut, 0)] {
		var failure *reports.Failure
		var err error
		// Whatever a timer brings about, earlier checks did not mean to forbid.
		later := j.Script.Steps[len(steps)-len(last)+i+1:]
		timer := slices.ContainsFunc(later, waitsForTimer) || (j.Cell.Needs.Timer != "" && slices.ContainsFunc(later, matrix.Step.Checks))
		end := j.lastRevision(step)
		switch {
		case step.Expectation() != nil && step.Expectation().Metric != "":
			// A metric has no history: it is read only during its own step.
		case step.NoWrites != nil && !timer:
			failure = j.noWrites(step, nil)
		case step.Converge != nil && len(j.Contract.ConvergenceRules) > 0 && !timer && leftOut == 0:
			step.Ended = j.record.End
			if failures, err := j.step(step); !j.held(step, failures, err) {
				return false
			}
		case step.Eventually != nil:
			failure, err = j.sometime(step, end, end, "in the end", "it was so for a moment, and then ")
			if failure != nil && leftOut > 0 {
				// The steps stopped short of the end, where it might have been true again.
				j.unmadeCheck(step.Name, step.Clause)
				continue
			}
		case (step.Holds != nil || step.Never != nil) && !timer:
			failure, err = j.always(step, end)
		}
		if !j.held(step, listOf(failure), err) {
			return false
		}
	}
	return true
}

func (j *judgement) lastRevision(step record.Step) uint64 {
	cluster := matrix.MembersFor(step.Cluster)
	end := j.record.End.Revisions[cluster]
	if versions := j.record.Clusters[cluster].Versions; len(versions) > 0 {
		return max(end, versions[len(versions)-1].Revision)
	}
	return end
}

func afterLastAction(steps []record.Step) []record.Step {
	for i, step := range slices.Backward(steps) {
		if !step.Waits() {
			return steps[i+1:]
		}
	}
	return steps
}

// faultsHit keeps a cell from passing as if it had been through a fault that never came.
func (j *judgement) faultsHit() bool {
	for _, fault := range j.record.Faults {
		if step := j.record.Steps[fault.Step]; !fault.Hit && !step.Optional {
			j.cannotTell(fmt.Sprintf("%s (%s): the fault met no request or watch; if it need not, add optional: true", step.Name, step.Position))
			return false
		}
	}
	return true
}
