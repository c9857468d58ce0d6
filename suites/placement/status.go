package placement

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/framework/history"
)

// answers are the conditions that only a member can make true.
var answers = []string{workv1beta1.ConditionApplied, workv1beta1.ConditionAvailable, workv1beta1.ConditionDiffReported}

// overstatedStatus judges what a status write says against what the Works have said since the last rest.
func overstatedStatus(p *placementHistory, i int) []history.Breach {
	version := p.versions.at(i + 1)
	if names := picks(version); len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
		return p.breach(i, clauseQuiet, "its status lists a cluster twice: %v", names)
	}
	if fault := p.overstatement(version, p.sinceRest(i)); fault != "" {
		return p.breach(i, clauseStatus, "%s", fault)
	}
	return nil
}

func (p *placementHistory) overstatement(version *placement, w window) string {
	for _, answer := range answers {
		whole := says(version, version.Status.Conditions, version.Kind+answer)
		if whole && len(picks(version)) == 0 {
			return "it says " + answer + " of no cluster"
		}
		for _, entry := range version.Status.Clusters {
			index, claimed := cmp.Or(entry.ObservedResourceIndex, version.Status.ObservedResourceIndex), says(version, entry.Conditions, answer)
			backed := func(h *holding) bool {
				return h.every(func(w *work) bool { return w.says(answer) && cmp.Or(index, w.index) == w.index })
			}
			if whole && !claimed && entry.ClusterName != "" {
				return "it says " + answer + " of the whole placement, but not of " + entry.ClusterName
			} else if claimed && !p.holdings[entry.ClusterName].ever(w, backed) {
				return "it says " + answer + " of " + entry.ClusterName + " at index " + index + ", which that cluster's Works do not"
			}
		}
	}
	return ""
}

// says is true for a condition that is True at the placement's generation.
func says(version *placement, conditions []metav1.Condition, conditionType string) bool {
	return current(version, conditions, conditionType) == metav1.ConditionTrue
}

// current returns the status of a condition at the placement's generation, or "".
func current(version *placement, conditions []metav1.Condition, conditionType string) metav1.ConditionStatus {
	if condition := meta.FindStatusCondition(conditions, conditionType); condition != nil && condition.ObservedGeneration == version.Generation {
		return condition.Status
	}
	return ""
}
