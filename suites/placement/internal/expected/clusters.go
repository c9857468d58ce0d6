// Package expected works out what the placement contract expects of a hub: which clusters it may pick, which it
// prefers, and what each is to get. The invariants judge by it, so it is tested against literal tables.
package expected

import (
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// dropout is how long a cluster may be silent or unhealthy and still be picked.
const dropout = 5 * time.Minute

// Obstacle is why a placement may not pick a cluster. It reads as the end of a sentence about the cluster.
type Obstacle string

// The obstacles, with those that are documented first.
const (
	NotNamed       Obstacle = "is not among its clusterNames"
	WrongLabels    Obstacle = "has the labels of none of its required terms"
	WrongProperty  Obstacle = "lacks the properties that it requires"
	Tainted        Obstacle = "has a taint that it does not tolerate"
	Ineligible     Obstacle = "is not a joined and healthy member"
	LacksNamespace Obstacle = "does not have its namespace"
)

// ObstacleTo returns "" for a candidate. The cluster is nil if it does not exist.
func ObstacleTo(placement *api.ResourcePlacement, cluster *clusterv1beta1.MemberCluster, now time.Time) Obstacle {
	if cluster == nil {
		return Ineligible
	}
	policy := placement.Spec.Policy
	_, hasNamespace := cluster.Status.Namespaces[placement.Namespace]
	switch fixed := policy.PlacementType == api.PickFixed; {
	case fixed && !slices.Contains(policy.ClusterNames, cluster.Name):
		return NotNamed
	case !anyTerm(policy.Affinity.Cluster.Required, func(term api.Term) bool { return matchesLabels(term.LabelSelector, cluster.Labels) }):
		return WrongLabels
	case !anyTerm(policy.Affinity.Cluster.Required, func(term api.Term) bool { return meets(term, cluster) }):
		return WrongProperty
	case !fixed && !tolerates(policy, cluster):
		return Tainted
	case !(selection.Gate{Timeout: dropout, Now: now}).Admits(cluster):
		return Ineligible
	case !fixed && placement.Namespace != "" && !hasNamespace && meta.FindStatusCondition(cluster.Status.Conditions, api.ConditionListsNamespaces) != nil:
		return LacksNamespace
	}
	return ""
}

func anyTerm(selector *api.ClusterSelector, met func(api.Term) bool) bool {
	return selector == nil || len(selector.Terms) == 0 || slices.ContainsFunc(selector.Terms, met)
}

func matchesLabels(selector *metav1.LabelSelector, set map[string]string) bool {
	if selector == nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

func meets(term api.Term, cluster *clusterv1beta1.MemberCluster) bool {
	var properties placementv1alpha1.Term
	for _, e := range term.PropertySelector.Expressions {
		properties.MatchClusterPropertyExpressions = append(properties.MatchClusterPropertyExpressions, placementv1alpha1.Expression{Key: e.Name, Operator: placementv1alpha1.Operator(e.Operator), Values: e.Values})
	}
	return matchesLabels(term.LabelSelector, cluster.Labels) && selection.Matches([]placementv1alpha1.Term{properties}, cluster)
}

func tolerates(policy api.Policy, cluster *clusterv1beta1.MemberCluster) bool {
	var tolerations []placementv1alpha1.Toleration
	for _, t := range policy.Tolerations {
		tolerations = append(tolerations, placementv1alpha1.Toleration{Key: t.Key, Operator: t.Operator, Value: t.Value, Effect: t.Effect})
	}
	return selection.Tolerates(tolerations, cluster.Spec.Taints)
}

// Affinity is a cluster's score under a policy's preferences. A sorter scales between the least and the greatest value in the fleet.
func Affinity(policy api.Policy, cluster *clusterv1beta1.MemberCluster, fleet []*clusterv1beta1.MemberCluster) (score int) {
	for _, preference := range policy.Affinity.Cluster.Preferred {
		sorter := preference.Term.PropertySorter
		if !matchesLabels(preference.Term.LabelSelector, cluster.Labels) {
			continue
		} else if sorter == nil {
			score += int(preference.Weight)
			continue
		}
		own, all := values(sorter.Name, cluster), values(sorter.Name, append(slices.Clip(fleet), cluster)...)
		if len(own) == 0 || slices.Min(all) == slices.Max(all) {
			continue
		}
		share := (own[0] - slices.Min(all)) / (slices.Max(all) - slices.Min(all))
		if sorter.SortOrder == "Ascending" {
			share = 1 - share
		}
		score += int(math.Round(share * float64(preference.Weight)))
	}
	return score
}

// values returns a property of each cluster that reports it as a quantity.
func values(name string, clusters ...*clusterv1beta1.MemberCluster) (found []float64) {
	for _, cluster := range clusters {
		text, reported := selection.Property(&cluster.Status.Reported, name)
		if quantity, err := resource.ParseQuantity(text); reported && err == nil {
			found = append(found, quantity.AsApproximateFloat64())
		}
	}
	return found
}
