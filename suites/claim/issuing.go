package claim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// needlessClaims pairs each recent policy with each recent fleet, as the issuer has a cache for each.
func needlessClaims(s *policyHistory) (breaches []history.Breach) {
	for _, e := range s.issues() {
		since, _ := s.hub.SinceRest(e.index)
		recent := s.states[since : e.index+1]
		breach, justified := e.breach(clauseNoNeedless, "issued %s for a policy that does not exist", e.Name()), false
		var weighed *policy
		for _, w := range recent {
			p := w.policyOf(e.after)
			if p == nil || p == weighed || justified {
				continue
			}
			weighed = p
			switch demands, valid := demandsFor(e.after, p, nil, s.whole.gate(e.At)); {
			case !valid:
				breach = e.breach(clauseInvalidPolicy, "issued %s for a policy that cannot be evaluated", e.Name())
			case len(demands) == 0:
				breach = e.breach(clauseIssues, "issued %s with terms that no selector of its policy has", e.Name())
			default:
				breach = e.breach(clauseNoNeedless, "issued %s for a selector that is satisfied or says KeepSearching", e.Name())
				if slices.ContainsFunc(recent, func(other hubState) bool { return s.mayIssue(e.after, p, other.healthy(), e.At) }) {
					breach = e.breach(clauseEligible, "issued %s although a cluster that is only briefly unhealthy satisfies its selector", e.Name())
				}
				justified = justified || slices.ContainsFunc(recent, func(other hubState) bool { return s.mayIssue(e.after, p, other, e.At) })
			}
		}
		if !justified {
			breaches = append(breaches, breach)
		}
	}
	return breaches
}

// mayIssue also allows the FEP's reading, in which a cluster counts for only one of the selectors that it matches.
func (s *policyHistory) mayIssue(c *claim, p *policy, w hubState, at time.Time) bool {
	all, _ := selection.Demands(&p.Spec, w.fleet(), s.whole.gate(at))
	own, _ := demandsFor(c, p, w.fleet(), s.whole.gate(at))
	return slices.ContainsFunc(own, func(demand selection.Demand) bool {
		demand.Counting = slices.DeleteFunc(demand.Counting, func(name string) bool {
			return slices.ContainsFunc(all, func(other selection.Demand) bool { return other.Index != demand.Index && other.Counts(name) })
		})
		return demand.WantsClaim()
	})
}

func overPolicyLimit(s *policyHistory) (breaches []history.Breach) {
	for _, e := range s.issues() {
		if count, limit := len(s.states[e.index+1].siblings(e.after)), s.whole.Settings.Int("claimsPerPolicy"); count > limit {
			breaches = append(breaches, e.breach(clausePolicyLimit, "issued %s, making %d claims for a policy whose limit is %d", e.Name(), count, limit))
		}
	}
	return breaches
}

func overFleetLimit(c *typedHistory) (breaches []history.Breach) {
	count, limit := 0, c.Settings.Int("claimsPerFleet")
	for _, e := range claimEventsIn(c.entries) {
		if e.before == nil {
			count++
		} else if e.after == nil {
			count--
		}
		if e.isIssue() && count > limit {
			breaches = append(breaches, e.breach(clauseFleetLimit, "issued %s, making %d claims in a fleet whose limit is %d", e.Name(), count, limit))
		}
	}
	return breaches
}

func wrongMarkers(c *typedHistory) (breaches []history.Breach) {
	// A cluster that has gone since still vouches for the marker.
	var newest *metav1.Time
	var weighed int
	for _, e := range claimEventsIn(c.entries) {
		for ; weighed < e.index; weighed++ {
			if next := c.entries[weighed].cluster; next != nil && (newest == nil || newest.Before(&next.CreationTimestamp)) {
				newest = &next.CreationTimestamp
			}
		}
		switch was, is := markerOf(e.before), markerOf(e.after); {
		case e.after == nil || was.Equal(is):
		case was != nil && (is == nil || is.Before(was)):
			breaches = append(breaches, e.breach(clauseMarker, "moved the marker of %s back from %s to %s", e.Name(), showTime(was), showTime(is)))
		case newest == nil || newest.Before(is):
			breaches = append(breaches, e.breach(clauseMarker, "set the marker of %s to %s, when no cluster is that new", e.Name(), showTime(is)))
		}
	}
	return breaches
}

// writeLoops finds a field that the issuer keeps setting and clearing while nobody else writes anything.
func writeLoops(c *typedHistory) (breaches []history.Breach) {
	const tooOften = 10
	flips := map[string]int{}
	for _, version := range c.Hub.Versions {
		if !c.Plays(version.Author, roleIssuer) {
			clear(flips)
			continue
		}
		for _, edit := range version.Edits() {
			if version.Change != history.Updated || (edit.Before != nil && edit.After != nil) {
				continue
			}
			field := strings.Join(edit.Path, ".") + " of " + version.Name()
			flips[field]++
			if flips[field] == tooOften {
				seen := fmt.Sprintf("%s set or cleared %s %d times, with no other party writing", version.Author, field, tooOften)
				breaches = append(breaches, history.Breach{Clause: clauseNoLoop, Author: version.Author, Seen: seen})
			}
		}
	}
	return breaches
}

func showTime(t *metav1.Time) string {
	if t == nil {
		return "nothing"
	}
	return t.UTC().Format(time.RFC3339)
}
