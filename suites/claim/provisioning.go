package claim

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// hollowCompletions weighs labels only: a cluster has no properties until its agent reports.
func hollowCompletions(s *policyHistory, clause string) (breaches []history.Breach) {
	for _, e := range s.claimEvents() {
		name, completed := completedWith(e.after)
		if earlier, was := completedWith(e.before); !completed || (was && earlier == name) {
			continue
		}
		since, _ := s.hub.SinceRest(e.index)
		fault := "does not exist"
		for _, w := range s.states[since : e.index+1] {
			if named := w.cluster(name); named != nil && selection.AnyMatchesLabels(e.after.Spec.ClusterSelectorTerms, named.Labels) {
				fault = ""
				break
			} else if named != nil {
				fault = fmt.Sprintf("does not match: its labels are %v", named.Labels)
			}
		}
		if fault != "" {
			breaches = append(breaches, e.breach(clause, "completed %s with cluster %q, which %s", e.Name(), name, fault))
		}
	}
	return breaches
}

func revokedCompletions(c *typedHistory) (breaches []history.Breach) {
	for _, e := range claimEventsIn(c.entries) {
		earlier, was := completedWith(e.before)
		if name, is := completedWith(e.after); was && e.after != nil && (!is || name != earlier) {
			breaches = append(breaches, e.breach(clauseFinal, "undid the completion of %s with cluster %q", e.Name(), earlier))
		}
	}
	return breaches
}

// strayAnswers finds a write that was sent before the claim that it changed was even asked for.
func strayAnswers(c *typedHistory) (breaches []history.Breach) {
	for _, e := range claimEventsIn(c.entries) {
		if e.before != nil && c.Plays(e.Author, roleProvisioner) && e.Sent.Before(c.born[e.before.UID].Sent) {
			breaches = append(breaches, e.breach(clauseOwnClaim, "changed %s with a write that was meant for an earlier claim of that name", e.Name()))
		}
	}
	return breaches
}

// extraClusters counts, since from outside nothing ties a cluster to its claim until that is completed.
// A cluster that the provisioner has deleted again is not held against it.
func extraClusters(c *typedHistory, clause string) (breaches []history.Breach) {
	claims, made := 0, map[types.UID]bool{}
	for _, e := range c.entries {
		switch {
		case e.claim != nil && e.Change == history.Created:
			claims++
		case e.cluster != nil && e.Deletes():
			delete(made, e.cluster.UID)
		case e.cluster != nil && e.Change == history.Created && e.Author != history.Scenario:
			if made[e.cluster.UID] = true; len(made) > claims {
				seen := fmt.Sprintf("%s created %s, making %d clusters for %d claims", e.Author, e.Name(), len(made), claims)
				breaches = append(breaches, history.Breach{Clause: clause, Author: e.Author, Seen: seen})
			}
		}
	}
	return breaches
}
