package placement

import (
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/history"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// clockAllowance is for the times in conditions, which are in whole seconds.
const clockAllowance = time.Second

// overUnavailability judges a write that changes the content of a cluster which had been ready since the last rest.
func overUnavailability(p *placementHistory, write workWrite) []history.Breach {
	w := p.sinceRest(write.index)
	if !write.changesContent() || !p.rolling(w) || p.left(write.cluster, w) {
		return nil
	}
	needed, shortest, longest := math.MaxInt, time.Duration(math.MaxInt64), time.Duration(0)
	for _, version := range p.versions.existing(w) {
		least, _ := p.target(version, w)
		budget := version.Spec.Strategy.RollingUpdate
		period := time.Duration(ptr.Deref(budget.UnavailablePeriodSeconds, 60)) * time.Second
		needed, shortest, longest = min(needed, least-scaled(budget.MaxUnavailable, least)), min(shortest, period), max(longest, period)
	}
	now := p.Versions[write.index].At
	if !p.holdings[write.cluster].always(w, func(h *holding) bool { return h.readyBy(now.Add(-longest)) }) {
		return nil
	}
	ready := func(answeredBy time.Time) (count int) {
		for cluster := range p.holdings {
			if cluster != write.cluster && p.seemsReady(cluster, w, answeredBy) {
				count++
			}
		}
		return count
	}
	if count := ready(now); count < needed {
		return p.breach(write.index, clauseUnavailability, "changing the ready cluster %s left %d ready, where %d must be", write.cluster, count, needed)
	} else if count := ready(now.Add(clockAllowance - shortest)); count < needed {
		return p.breach(write.index, clauseUntrackable, "changing the ready cluster %s left %d ready, where %d must be, as an untrackable one had not been available for %s", write.cluster, count, needed, shortest)
	}
	return nil
}

// seemsReady is true if a cluster has been ready in a window, and the controller has not changed its content since.
// What a member or a new apply strategy has undone, the controller may not have seen yet.
func (p *placementHistory) seemsReady(cluster string, w window, answeredBy time.Time) bool {
	for _, h := range slices.Backward(p.holdings[cluster].during(w)) {
		if h.readyBy(answeredBy) {
			return true
		} else if h != nil && h.rewritten && !p.left(cluster, w) {
			break
		}
	}
	return false
}

// overSurge judges a cluster's first Work.
func overSurge(p *placementHistory, write workWrite) []history.Breach {
	w := p.sinceRest(write.index)
	if !p.isFirst(write) || !p.rolling(w) {
		return nil
	}
	var allowed int
	for _, version := range p.versions.existing(w) {
		_, most := p.target(version, w)
		allowed = max(allowed, most+scaled(version.Spec.Strategy.RollingUpdate.MaxSurge, most))
	}
	holders, unanswered := 1, ""
	for cluster, holdings := range p.holdings {
		if holdings.at(write.index).live() && !holdings.ever(w, (*holding).failed) && !p.left(cluster, w) {
			if holders++; !holdings.always(w, func(h *holding) bool { return h.readyBy(p.timeOf(w.to)) }) {
				unanswered = ", counting those that have only just answered or have yet to"
			}
		}
	}
	if holders > allowed {
		return p.breach(write.index, clauseSurge, "with its first Work on %s, %d clusters hold Works, where at most %d may%s", write.cluster, holders, allowed, unanswered)
	}
	return nil
}

func (p *placementHistory) isFirst(write workWrite) bool {
	return write.after != nil && !p.holdings[write.cluster].at(write.index).live()
}

// rolling is true if the budgets were in force all through a window.
func (p *placementHistory) rolling(w window) bool {
	versions := p.versions.existing(w)
	return len(versions) > 0 && !p.deleted(w) && all(versions, func(v *placement) bool { return v.Spec.Strategy.Type != api.External })
}

// target bounds the number of clusters that a version of the placement asked for in a window. Only for PickAll can the two differ.
func (p *placementHistory) target(version *placement, w window) (least, most int) {
	switch policy := version.Spec.Policy; policy.PlacementType {
	case api.PickN:
		return int(policy.NumberOfClusters), int(policy.NumberOfClusters)
	case api.PickFixed:
		return len(policy.ClusterNames), len(policy.ClusterNames)
	}
	policies, settled := p.policies(w), picks(p.versions.at(w.from))
	for cluster, versions := range p.members {
		picked := slices.Contains(settled, cluster)
		if picked || slices.ContainsFunc(policies, func(policy *placement) bool { return versions.ever(w, p.candidate(policy, w.from)) }) {
			most++
		}
		stays := len(policies) == 1 || all(policies, func(policy *placement) bool { return versions.always(w, p.candidate(policy, w.to)) })
		if picked && stays && !p.left(cluster, w) {
			least++
		}
	}
	return least, most
}

// scaled rounds a percentage up.
func scaled(budget *intstr.IntOrString, target int) int {
	count, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(budget, intstr.FromString("25%")), target, true) // The webhook admits only what this reads.
	return count
}
