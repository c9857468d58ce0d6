package claim

import (
	"slices"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// earlyWithdrawals finds the withdrawals of needed claims that break one clause.
// Each such withdrawal breaks exactly one, so that a gap for one cause hides no other.
func earlyWithdrawals(clause string) func(*policyHistory) []history.Breach {
	return func(s *policyHistory) (breaches []history.Breach) {
		for _, e := range s.claimEvents() {
			// An admin may delete any claim, and the issuer any that it did not issue.
			// Anyone else's deletion is for own-fields to judge.
			if !e.isWithdrawal() || s.whole.byHand(e.before.UID) || (len(s.whole.Actors[e.Author]) > 0 && !s.whole.Plays(e.Author, roleIssuer)) {
				continue
			}
			if breach := s.weigh(e).judge(); breach.Clause == clause {
				breaches = append(breaches, breach)
			}
		}
		return breaches
	}
}

// withdrawal is a claim's deletion, with every state that its author could have been looking at.
type withdrawal struct {
	claimEvent
	policyHistory *policyHistory
	gate          selection.Gate
	// policies holds nil for a state in which the policy is gone. issuedFor is the one that the claim was made for.
	policies  []*policy
	issuedFor *policy
	fleets    [][]*cluster
	claims    []hubState
	// since is the index of the first version that the author may have missed.
	since int
}

// weigh leaves out the states from before the claim was needed: caches only move forward,
// and the author had seen that need when it issued the claim.
func (s *policyHistory) weigh(e claimEvent) withdrawal {
	since, at := s.hub.SinceRest(e.index)
	born := s.born[e.before.UID]
	w := withdrawal{claimEvent: e, policyHistory: s, gate: s.whole.gate(at), since: since, claims: s.states[max(since, born+1) : e.index+1]}
	asks := func(p *policy) bool { return p != nil && len(w.indexes(p)) > 0 }
	for _, earlier := range slices.Backward(s.states[:born+1]) {
		w.issuedFor = earlier.policyOf(e.before)
		if asks(w.issuedFor) {
			break
		}
	}
	for i, state := range s.states[since : e.index+1] {
		p, issued := state.policyOf(e.before), since+i >= born
		if (len(w.policies) > 0 || issued || asks(p)) && !slices.Contains(w.policies, p) {
			w.policies = append(w.policies, p)
		}
	}
	for i, state := range s.states[since : e.index+1] {
		if len(w.fleets) > 0 && s.entries[since+i-1].cluster == nil {
			// The fleet is as it was. Weighing it again for each version of a claim would cost the cube of a long history.
			continue
		}
		fleet, issued := state.fleet(), since+i >= born
		if len(w.fleets) > 0 || issued || slices.ContainsFunc(w.policies, func(p *policy) bool { return p != nil && s.mayIssue(e.before, p, state, e.At) }) {
			w.fleets = append(w.fleets, fleet)
		}
	}
	return w
}

// indexes lists the selectors that have the claim's terms and may claim.
func (w withdrawal) indexes(p *policy) (indexes []int) {
	demands, _ := demandsFor(w.before, p, nil, w.gate)
	for _, demand := range demands {
		if demand.MayClaim {
			indexes = append(indexes, demand.Index)
		}
	}
	return indexes
}

func (w withdrawal) judge() history.Breach {
	raw := w.gate
	raw.Open = true
	wrongClaim := w.breach(clauseRightClaim, "withdrew %s, which was still needed, just after an earlier claim of that name had gone", w.Name())
	switch {
	case w.justified(w.gate):
		return history.Breach{}
	case w.hasRecentNamesake() && w.Delivered < w.policyHistory.hub.Versions[w.policyHistory.born[w.before.UID]].Revision:
		// Its watch had not shown it this claim yet, so whatever its reason, it meant the earlier one.
		return wrongClaim
	case w.justified(raw) && (!w.preEmpted() || w.lackedAtFirst(raw)):
		return w.breach(clauseEligible, "withdrew %s for a cluster that is not eligible", w.Name())
	case w.preEmpted():
		return w.breach(clauseNeededStays, "withdrew %s, which was still needed, while an earlier selector also lacked a cluster", w.Name())
	case w.hasRecentNamesake():
		return wrongClaim
	}
	return w.breach(clauseNeededStays, "withdrew %s, which was still needed", w.Name())
}

func (w withdrawal) justified(gate selection.Gate) bool {
	for _, p := range w.policies {
		// An issuer may tie a claim to its selector's position, or to one life of the policy.
		if p == nil || w.issuedFor == nil || p.UID != w.issuedFor.UID || !slices.Equal(w.indexes(p), w.indexes(w.issuedFor)) {
			return true
		}
		for _, fleet := range w.fleets {
			demands, _ := demandsFor(w.before, p, fleet, gate)
			if slices.ContainsFunc(w.claims, func(state hubState) bool { return !w.needed(demands, state) }) {
				return true
			}
		}
	}
	return false
}

// needed is false when no selector lacks a cluster, other claims serve those that do, or the claim has brought its cluster.
func (w withdrawal) needed(demands []selection.Demand, state hubState) bool {
	c := state.claims[w.before.UID]
	if name, completed := completedWith(c); completed && slices.ContainsFunc(demands, func(d selection.Demand) bool { return d.Counts(name) }) {
		return false
	}
	wanting := slices.DeleteFunc(slices.Clone(demands), func(d selection.Demand) bool { return !lacks(d) })
	serving := slices.DeleteFunc(state.siblings(c), func(other *claim) bool {
		return other.DeletionTimestamp != nil || !selection.SameTerms(other.Spec.ClusterSelectorTerms, c.Spec.ClusterSelectorTerms)
	})
	// With twin selectors it is not known which the claim was for, so one being satisfied is enough.
	return len(wanting) >= len(serving) && !slices.ContainsFunc(demands, func(d selection.Demand) bool { return d.MayClaim && !lacks(d) })
}

// lackedAtFirst reports whether, by a gate's lights, the selector lacked a cluster when the claim was issued
// or at a later rest. If not, an issuer with that gate would have had no claim left to withdraw.
func (w withdrawal) lackedAtFirst(gate selection.Gate) bool {
	born := w.policyHistory.born[w.before.UID]
	return slices.ContainsFunc(w.policyHistory.states[w.since:max(w.since, born)+1], func(state hubState) bool {
		demands, _ := demandsFor(w.before, w.issuedFor, state.fleet(), gate)
		return slices.ContainsFunc(demands, selection.Demand.WantsClaim)
	})
}

func (w withdrawal) preEmpted() bool {
	for _, p := range w.policies {
		for _, fleet := range w.fleets {
			demands, _ := selection.Demands(&p.Spec, fleet, w.gate)
			if slices.ContainsFunc(demands[:w.indexes(p)[0]], selection.Demand.WantsClaim) {
				return true
			}
		}
	}
	return false
}

func (w withdrawal) hasRecentNamesake() bool {
	return slices.ContainsFunc(w.policyHistory.hub.Versions[w.since:w.index], func(version history.Version) bool {
		return version.Change == history.Removed && version.Name() == w.Name()
	})
}
