package claim

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// unfinishedWork looks at the last state alone. It asks nothing of a fake, which a scenario may be holding back.
func unfinishedWork(s *typedHistory) (breaches []history.Breach) {
	last, gate := s.last(), s.gate(s.end())
	add := func(role, clause, seen string) {
		if actor := s.Player(role); clause != "" && actor != "" && actor != history.FakeName(role) {
			breaches = append(breaches, history.Breach{Clause: clause, Author: actor, Seen: seen})
		}
	}
	for _, c := range last.claims {
		if !s.byHand(c.UID) && c.DeletionTimestamp == nil {
			clause, fault := s.lingering(c, last, gate)
			add(roleIssuer, clause, fmt.Sprintf("claim %s %s", c.Name, fault))
		}
		clause, fault := unanswered(c, last)
		add(roleProvisioner, clause, fmt.Sprintf("claim %s %s", c.Name, fault))
	}
	for _, p := range last.policies {
		if p.DeletionTimestamp != nil && !last.hasClaim(p) {
			add(roleIssuer, clauseNoOrphan, fmt.Sprintf("policy %s has no claim left and is still held by %v", p.Name, p.Finalizers))
		}
		if s.awaitsClaim(p, last, gate) {
			add(roleIssuer, clauseIssues, fmt.Sprintf("policy %s lacks a cluster and has no claim, though the limits allow one", p.Name))
		}
	}
	slices.SortFunc(breaches, func(a, b history.Breach) int { return cmp.Compare(a.Seen, b.Seen) })
	return breaches
}

func (s *typedHistory) lingering(c *claim, w hubState, gate selection.Gate) (clause, fault string) {
	p := w.policyOf(c)
	if p == nil {
		return clauseNoOrphan, "has outlived its policy"
	}
	demands, valid := demandsFor(c, p, w.fleet(), gate)
	switch newest := selection.Newest(w.fleet()); {
	case !valid:
	case !slices.ContainsFunc(demands, func(d selection.Demand) bool { return d.MayClaim }):
		return clauseNoLongerAsked, "has terms that its policy no longer asks for"
	case !slices.ContainsFunc(demands, selection.Demand.WantsClaim) && !overlaps(p, w, gate):
		return clauseWithdraws, "stands although its selector is satisfied"
	case s.historyOf(c).hasDelivered(c, p, demands):
		return clauseRotates, "has brought its cluster, and stands in the way of the next claim"
	case newest != nil && (markerOf(c) == nil || markerOf(c).Before(newest)):
		return clauseMarker, "has a marker older than the newest cluster"
	}
	return "", ""
}

// hasDelivered reports whether a claim is completed with a cluster that counts now, and that the issuer cannot have counted before.
func (s *policyHistory) hasDelivered(c *claim, p *policy, demands []selection.Demand) bool {
	name, completed := completedWith(c)
	counts := func(d selection.Demand) bool { return d.Counts(name) }
	born := s.born[c.UID]
	since, at := s.hub.SinceRest(born)
	return completed && slices.ContainsFunc(demands, counts) && !slices.ContainsFunc(s.states[since:born+1], func(w hubState) bool {
		earlier, _ := demandsFor(c, p, w.fleet(), s.whole.gate(at))
		return slices.ContainsFunc(earlier, counts)
	})
}

// overlaps reports whether some cluster counts for two selectors, which the FEP and KubeFleet treat differently.
func overlaps(p *policy, w hubState, gate selection.Gate) bool {
	demands, _ := selection.Demands(&p.Spec, w.fleet(), gate)
	var names []string
	for _, demand := range demands {
		names = append(names, demand.Counting...)
	}
	slices.Sort(names)
	return len(names) != len(slices.Compact(slices.Clone(names)))
}

func unanswered(c *claim, w hubState) (clause, fault string) {
	completed := meta.FindStatusCondition(c.Status.Conditions, placementv1alpha1.ConditionCompleted)
	_, fulfilled := completedWith(c)
	switch marker := markerOf(c); {
	case c.DeletionTimestamp != nil:
		return clauseLetsGo, fmt.Sprintf("is withdrawn and still held by %v", c.Finalizers)
	case fulfilled || (completed != nil && completed.Reason == placementv1alpha1.ReasonFailed):
	case marker != nil && marker.Before(selection.Newest(w.fleet())):
		// A provisioner may wait for the marker.
	default:
		return clauseFulfils, "has no answer"
	}
	return "", ""
}

func (s *typedHistory) awaitsClaim(p *policy, w hubState, gate selection.Gate) bool {
	if p.DeletionTimestamp != nil || len(w.claims) >= s.Settings.Int("claimsPerFleet") || w.hasClaim(p) {
		return false
	}
	demands, _ := selection.Demands(&p.Spec, w.fleet(), gate)
	return slices.ContainsFunc(demands, func(d selection.Demand) bool { return lacks(d) && d.UsesOnly(s.Settings.Strings("eligibleKeys")) })
}
