package placement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/framework/history"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
	"github.com/fleetproof/fleetproof/suites/placement/internal/expected"
)

// unfinished returns the first thing that is left to do for a placement in the last state.
func unfinished(p *placementHistory) []history.Breach {
	end := len(p.Versions)
	version := p.versions.at(end)
	checks := []func(*placement, int) (string, string){p.unfinishedPicks, p.unfinishedRollout}
	if version == nil || version.DeletionTimestamp != nil {
		checks = []func(*placement, int) (string, string){p.unfinishedDeletion}
	} else if expected.Invalid(version) {
		checks = []func(*placement, int) (string, string){unreportedSelectors}
	} else if p.selectsTwice(version, end) {
		// A hub may place such an object once, or refuse.
		return nil
	}
	for _, check := range checks {
		if clause, fault := check(version, end); clause != "" {
			return []history.Breach{{Clause: clause, Author: p.cell.Player(roleController), Seen: p.name + ": " + fault}}
		}
	}
	return nil
}

func (p *placementHistory) unfinishedDeletion(version *placement, end int) (clause, fault string) {
	if version != nil {
		return clauseDeletion, "it is still being deleted"
	}
	abandoned := slices.ContainsFunc(p.versions.existing(window{0, end}), func(v *placement) bool { return v.Spec.Strategy.DeleteStrategy.PropagationPolicy == api.Abandon })
	for _, cluster := range sortedKeys(p.holdings) {
		if p.holdings[cluster].at(end).live() && !abandoned {
			return clauseDeletion, "it is gone, but " + cluster + " still has its Works"
		}
	}
	return "", ""
}

func unreportedSelectors(version *placement, _ int) (clause, fault string) {
	if current(version, version.Status.Conditions, version.Kind+api.ConditionScheduled) != metav1.ConditionFalse {
		return clauseInvalid, "its selectors are invalid, but Scheduled is not False"
	}
	return "", ""
}

func (p *placementHistory) selectsTwice(version *placement, end int) bool {
	return slices.ContainsFunc(sortedKeys(p.objects), func(name string) bool {
		o := p.objects[name].at(end)
		return o != nil && p.selections(version, o, window{end, end}) > 1
	})
}

func (p *placementHistory) unfinishedPicks(version *placement, end int) (clause, fault string) {
	policy, picked := version.Spec.Policy, picks(version)
	clause = cmp.Or(map[string]string{api.PickN: clauseShortfall, api.PickFixed: clauseFixed}[policy.PlacementType], clausePickAll)
	target, _ := p.target(version, window{end, end})
	full := policy.PlacementType == api.PickN && (len(picked) >= target || slices.ContainsFunc(policy.Spread, func(c api.SpreadConstraint) bool { return c.WhenUnsatisfiable != api.ScheduleAnyway }))
	for _, cluster := range sortedKeys(p.members) {
		switch m, isPicked := p.members[cluster].at(end), slices.Contains(picked, cluster); {
		case m != nil && m.DeletionTimestamp != nil:
			return clauseLeaving, cluster + " is still leaving"
		case m == nil && isPicked:
			return clauseLeaving, "it still lists " + cluster + ", which is gone"
		case isPicked && expected.ObstacleTo(version, m, p.timeOf(end)) == expected.NotNamed:
			return clause, "it still lists " + cluster + ", which it does not name"
		case !isPicked && !full && p.candidate(version, end)(m):
			return clause, "it has not picked " + cluster
		}
	}
	if policy.PlacementType == api.PickN && len(picked) > target {
		return clauseResize, fmt.Sprintf("it lists %d clusters, and asks for %d", len(picked), target)
	}
	want := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[len(picked) == target]
	if have := current(version, version.Status.Conditions, version.Kind+api.ConditionScheduled); have != want {
		return clause, fmt.Sprintf("it has %d of %d clusters, and Scheduled is %s", len(picked), target, cmp.Or(have, "not at its generation"))
	}
	return "", ""
}

// unfinishedRollout asks for the newest content only if nothing can rightly hold the rollout back.
func (p *placementHistory) unfinishedRollout(version *placement, end int) (clause, fault string) {
	if fault := p.overstatement(version, window{end, end}); fault != "" {
		return clauseStatus, fault
	}
	picked := picks(version)
	target, _ := p.target(version, window{end, end})
	if !p.rolling(window{end, end}) || (len(picked) > 0 && len(picked) <= target-scaled(version.Spec.Strategy.RollingUpdate.MaxUnavailable, target)) || (len(picked) == 0 && target > 0) {
		return "", ""
	}
	for _, cluster := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(picked, sortedKeys(p.holdings))))) {
		h := p.holdings[cluster].at(end)
		outdated, canFail := p.outdated(cluster, end, window{0, end})
		switch isPicked := slices.Contains(picked, cluster); {
		case (h.live() && !h.readyBy(time.Time{})) || (isPicked && canFail):
			return "", ""
		case clause != "":
		case !isPicked && h.live():
			clause, fault = clauseFinishes, cluster+" still has Works, and is not picked"
		case isPicked && outdated != "":
			clause, fault = clauseFinishes, cluster+" "+outdated
		}
	}
	done := func(answer string) bool { return says(version, version.Status.Conditions, version.Kind+answer) }
	placed := slices.ContainsFunc(picked, func(cluster string) bool { return p.holdings[cluster].at(end).live() })
	if clause == "" && placed && !done(workv1beta1.ConditionAvailable) && !done(workv1beta1.ConditionDiffReported) {
		return clauseStatus, "every cluster is ready with the newest content, but its status does not say so"
	}
	return clause, fault
}
