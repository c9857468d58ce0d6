package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// earlier returns the scenario's steps that came before one. Those that the sweep added would move what a check is counted from.
func (j *judgement) earlier(step record.Step) (steps []record.Step) {
	for i, other := range j.record.Steps[:step.Index] {
		// The sweep adds a fault, and to end a hold a settle and a lift. It leaves alone a cell with faults of its own.
		if added := other.Fault != nil || other.Lift != "" || j.record.Steps[i+1].Lift != ""; !added || !j.Swept {
			steps = append(steps, other)
		}
	}
	return steps
}

// inOrder requires, of an eventually that came true, that its onlyAfter was true before it first was.
func (j *judgement) inOrder(step record.Step) (*reports.Failure, error) {
	if step.Eventually.OnlyAfter == nil {
		return nil, nil
	}
	cluster := matrix.MembersFor(step.Cluster)
	var began, from uint64
	for _, action := range j.earlier(step) {
		if !action.Waits() {
			// It starts from what the action itself changed, however soon the subject reacted.
			began = action.Began.Revisions[cluster]
			if from = began; action.Cluster == step.Cluster {
				from = max(from, action.Until)
			}
		}
	}
	second, _, err := j.seek(step, from, step.Until, true)
	if err != nil {
		return nil, err
	}
	before := step
	before.Eventually = step.Eventually.OnlyAfter
	first, found, err := j.seek(before, from, max(second.At, 1)-1, true)
	if err != nil || (found && second.At > from) {
		return nil, err
	}
	seen := "it did not wait for the other, which until then had " + first.Seen()
	if second.At == from {
		if _, both, err := j.seek(before, began, began, true); both || err != nil {
			return nil, cmp.Or(err, errors.New("both it and its onlyAfter were true before the last action, so their order says nothing about that"))
		}
		seen = "it was so from the start"
	}
	j.causes = append(j.causes, check.Cause{Cluster: cluster, Revision: second.At})
	return check.StepFailure(step.Step, second.Expected("eventually")+first.Expected(", but only after"), seen), nil
}

// noWrites finds the subject's first write to a step's target between the step that it names and a mark. With no mark, it looks to the end.
func (j *judgement) noWrites(step record.Step, until *record.Mark) *reports.Failure {
	from, since := step.Began.Revisions, "the previous step"
	steps := j.earlier(step)
	for i, earlier := range steps {
		// The copies of a step, and the writes of a fixture, count from the first.
		continues := i > 0 && !earlier.Waits() && !steps[i-1].Waits() && steps[i-1].Name == earlier.Name
		if cmp.Or(step.NoWrites.Since, earlier.Name) == earlier.Name && !continues {
			from, since = startOfQuiet(earlier), earlier.Name
		}
	}
	forbidden := map[string]string{"": "write to", "create": "creation of", "update": "update of", "delete": "deletion of"}[step.NoWrites.Verb]
	target, uid := check.Resolve(j.Contract.Contract, step.NoWrites.Target, step.Saved)
	for n, cluster := range j.record.Clusters {
		for _, version := range cluster.AllVersions() {
			object := version.Object
			named := cmp.Or(target.Kind, version.Kind) == version.Kind && cmp.Or(target.Name, object.GetName()) == object.GetName() &&
				cmp.Or(target.Namespace, object.GetNamespace()) == object.GetNamespace() && cmp.Or(uid, object.GetUID()) == object.GetUID()
			within := version.Revision > from[n] && (until == nil || version.Revision <= until.Revisions[n]) && cmp.Or(step.Cluster, cluster.Place) == cluster.Place
			// Events count only for a step that names them.
			counts := !version.Heartbeat && (target.Kind != "" || !j.Contract.Kind(version.Kind).Implicit)
			if named && within && counts && cmp.Or(step.NoWrites.Verb, record.VerbOf(version)) == record.VerbOf(version) && j.isSubject(version.Author) {
				action, detail := record.DescribeChange(version)
				j.causes = append(j.causes, check.Cause{Cluster: n, Revision: version.Revision})
				return check.StepFailure(step.Step, fmt.Sprintf("no %s %s since %s", forbidden, cmp.Or(strings.TrimSpace(target.Kind+" "+target.Name), "any object"), since),
					strings.TrimSpace(fmt.Sprintf("%s %s %s %s", version.Author, action, version.Name(), detail)))
			}
		}
	}
	return nil
}

// startOfQuiet is where "since a step" starts: before an action, whose reaction may come at once, and after a wait.
func startOfQuiet(step record.Step) []uint64 {
	if !step.Waits() || step.Ended == nil {
		return step.Began.Revisions
	}
	revisions := slices.Clone(step.Ended.Revisions)
	if step.Eventually != nil && step.Eventually.Metric == "" {
		revisions[matrix.MembersFor(step.Cluster)] = step.Until
	}
	return revisions
}
