package placement

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/fleetproof/fleetproof/framework/history"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
	"github.com/fleetproof/fleetproof/suites/placement/internal/expected"
)

var obstacleClauses = map[expected.Obstacle]string{
	expected.NotNamed: clauseFixed, expected.WrongLabels: clauseRequired, expected.WrongProperty: clauseProperties,
	expected.Tainted: clauseTaints, expected.Ineligible: clauseEligible, expected.LacksNamespace: clauseHasNamespace,
}

// unentitled judges a cluster's first Work. A pick lasts as long as its policy, so the cluster need only have been a candidate at some time under that.
func unentitled(p *placementHistory, write workWrite) []history.Breach {
	if !p.isFirst(write) {
		return nil
	}
	w, obstacle := p.sinceRest(write.index), expected.Obstacle("")
	if settled := p.versions.at(w.from); settled != nil {
		first := p.versions.index(w.from)
		for first > 0 && p.versions[first-1].value != nil && samePolicy(p.versions[first-1].value, settled) {
			first--
		}
		w.from = p.sinceRest(p.versions[first].from - 1).from
	}
	for _, policy := range p.policies(p.sinceRest(write.index)) {
		if p.members[write.cluster].ever(w, p.candidate(policy, w.from)) {
			return nil
		}
		obstacle = expected.ObstacleTo(policy, p.members[write.cluster].at(w.to), p.timeOf(w.from))
	}
	if obstacle == "" {
		return p.breach(write.index, clauseDeletion, "it does not exist, and %s got a Work of it", write.cluster)
	}
	return p.breach(write.index, obstacleClauses[obstacle], "%s got a Work, though it %s", write.cluster, obstacle)
}

// samePolicy leaves out the number of clusters, a change of which keeps the picks.
func samePolicy(a, b *placement) bool {
	policy := a.Spec.Policy
	policy.NumberOfClusters = b.Spec.Policy.NumberOfClusters
	return reflect.DeepEqual(policy, b.Spec.Policy)
}

// lostPick judges the removal of a cluster's last Work.
func lostPick(p *placementHistory, write workWrite) []history.Breach {
	holdings, w := p.holdings[write.cluster], p.sinceRest(write.index)
	if write.before == nil || holdings.at(write.index+1).live() {
		return nil
	}
	// The budget may have held back a removal that was decided long ago.
	if settled := p.versions.at(w.from); !slices.Contains(picks(settled), write.cluster) || current(settled, settled.Status.Conditions, settled.Kind+api.ConditionScheduled) == "" {
		first := holdings.index(write.index)
		for first > 0 && holdings[first-1].value.live() {
			first--
		}
		w.from = p.sinceRest(holdings[first].from - 1).from
	}
	policies, clause := p.policies(w), clauseSticky
	if len(policies) == 0 || p.deleted(w) || p.left(write.cluster, w) {
		return nil
	}
	for i := 1; i < len(policies); i++ {
		if clause = clauseResize; !samePolicy(policies[i-1], policies[i]) || policies[i].Spec.Policy.NumberOfClusters < policies[i-1].Spec.Policy.NumberOfClusters {
			return nil
		}
	}
	return p.breach(write.index, clause, "%s lost its Works, though it is still a member and the policy asks for no other clusters", write.cluster)
}

// pickedAgain judges a first Work on a cluster that has lost its Works since the last rest.
func pickedAgain(p *placementHistory, write workWrite) []history.Breach {
	w := p.sinceRest(write.index)
	policies := p.policies(w)
	if !p.isFirst(write) || !p.holdings[write.cluster].at(w.from).live() || !slices.Contains(picks(p.versions.at(w.from)), write.cluster) || len(policies) != 2 || p.deleted(w) {
		return nil
	}
	for cluster := range p.members {
		if !p.unchanged(cluster, w) {
			return nil
		}
	}
	if !p.holdings[write.cluster].at(write.index).rewritten {
		return nil
	}
	return p.breach(write.index, clauseRescheduling, "one edit of the policy took the Works from %s and gave them back", write.cluster)
}

// unchanged is true if nothing that scheduling looks at changed about a cluster in a window.
func (h *hub) unchanged(cluster string, w window) bool {
	first := h.members[cluster].at(w.from)
	joined := h.candidate(&placement{Spec: api.PlacementSpec{Policy: api.Policy{PlacementType: api.PickFixed, ClusterNames: []string{cluster}}}}, w.to)
	return h.members[cluster].always(w, func(m *member) bool {
		if m == nil || first == nil {
			return m == first
		}
		status := m.Status.Reported
		status.AgentStatus = first.Status.AgentStatus
		return joined(m) == joined(first) && reflect.DeepEqual(m.Labels, first.Labels) && reflect.DeepEqual(m.Spec, first.Spec) && reflect.DeepEqual(status, first.Status.Reported)
	})
}

// worsePick judges each cluster that a status write lists for the first time, if the fleet has not changed since the last rest.
// It leaves topology to the scenarios.
func worsePick(p *placementHistory, i int) []history.Breach {
	w, now := p.sinceRest(i), picks(p.versions.at(i+1))
	policies := p.policies(w)
	if !all(policies, func(v *placement) bool {
		return v.Spec.Policy.PlacementType == api.PickN && len(v.Spec.Policy.Spread) == 0
	}) ||
		!all(sortedKeys(p.members), func(cluster string) bool { return p.unchanged(cluster, w) }) {
		return nil
	}
	var fleet []*member
	for _, cluster := range sortedKeys(p.members) {
		fleet = append(fleet, p.members[cluster].existing(window{i, i})...)
	}
	for _, picked := range fleet {
		if !slices.Contains(now, picked.Name) || p.versions.ever(w, func(v *placement) bool { return slices.Contains(picks(v), picked.Name) }) {
			continue
		}
		for _, other := range fleet {
			if !slices.Contains(now, other.Name) && all(policies, func(policy *placement) bool { return p.outranks(policy, other, picked, fleet, w) }) {
				return p.breach(i, clauseRanking, "it picked %s and not %s, which ranks higher", picked.Name, other.Name)
			}
		}
	}
	return nil
}

// outranks has to hold whether a sorter scales over the whole fleet or only the candidates. A cluster that has the Works already may win a tie.
func (p *placementHistory) outranks(policy *placement, a, b *member, fleet []*member, w window) bool {
	isCandidate := p.candidate(policy, w.to)
	candidates := slices.DeleteFunc(slices.Clone(fleet), func(m *member) bool { return !isCandidate(m) })
	byName := cmp.Compare(a.Name, b.Name)
	if p.holdings[b.Name].at(w.from).live() {
		byName = 0
	}
	return isCandidate(a) && all([][]*member{fleet, candidates}, func(scale []*member) bool {
		return cmp.Or(cmp.Compare(expected.Affinity(policy.Spec.Policy, a, scale), expected.Affinity(policy.Spec.Policy, b, scale)), byName) > 0
	})
}
