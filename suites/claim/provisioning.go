package claim

import (
	"fmt"
	"slices"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// hollowCompletions weighs labels only: a cluster has no properties until its agent reports.
func hollowCompletions(s *story, clause string) (breaches []history.Breach) {
	for _, e := range s.claimEvents() {
		name, completed := completedWith(e.after)
		if earlier, was := completedWith(e.before); !completed || (was && earlier == name) {
			continue
		}
		since, _ := s.Hub.SinceRest(e.index)
		fault := "does not exist"
		for _, w := range s.worlds[since : e.index+1] {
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

func revokedCompletions(s *story) (breaches []history.Breach) {
	for _, e := range s.claimEvents() {
		earlier, was := completedWith(e.before)
		if name, is := completedWith(e.after); was && e.after != nil && (!is || name != earlier) {
			breaches = append(breaches, e.breach(clauseFinal, "undid the completion of %s with cluster %q", e.Name(), earlier))
		}
	}
	return breaches
}

// strayAnswers finds a write that was sent before the claim that it changed was even asked for.
func strayAnswers(s *story) (breaches []history.Breach) {
	for _, e := range s.claimEvents() {
		if e.before != nil && s.Plays(e.Author, roleProvisioner) && e.Sent.Before(s.versions[s.born[e.before.UID]].Sent) {
			breaches = append(breaches, e.breach(clauseOwnClaim, "changed %s with a write that was meant for an earlier claim of that name", e.Name()))
		}
	}
	return breaches
}

// extraClusters counts, since from outside nothing ties a cluster to its claim until that is completed.
// A cluster that the provisioner has deleted again is not held against it.
func extraClusters(s *story, clause string) (breaches []history.Breach) {
	events := s.claimEvents()
	for i, version := range s.versions {
		if version.Kind != clusterv1beta1.KindMemberCluster || version.Change != history.Created || version.Author == history.Scenario {
			continue
		}
		claims := slices.DeleteFunc(slices.Clone(events), func(e claimEvent) bool { return e.before != nil || e.index > i })
		made := slices.DeleteFunc(s.worlds[i+1].fleet(), func(c *cluster) bool { return s.byHand(c.UID) || c.DeletionTimestamp != nil })
		if len(made) > len(claims) {
			seen := fmt.Sprintf("%s created %s, making %d clusters for %d claims", version.Author, version.Name(), len(made), len(claims))
			breaches = append(breaches, history.Breach{Clause: clause, Author: version.Author, Seen: seen})
		}
	}
	return breaches
}
