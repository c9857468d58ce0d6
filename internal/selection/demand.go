package selection

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

const maxCount = 999

// Demand is what one selector of a policy asks for, and what the fleet gives it.
type Demand struct {
	Index int
	Terms []placementv1alpha1.Term
	// MayClaim is false for KeepSearching.
	MayClaim bool
	// All is true when the selector takes every cluster that counts.
	All bool
	// Required is how many clusters satisfy the selector.
	Required int
	// Minimum is minCount. The API can be read as asking for no more claims than this.
	Minimum int
	// Counting holds the sorted names of the clusters that are eligible, tolerated and matching.
	Counting []string
}

// Satisfied reports whether enough clusters count.
func (d Demand) Satisfied() bool { return len(d.Counting) >= d.Required }

// WantsClaim reports whether the selector lacks a cluster and may claim one.
func (d Demand) WantsClaim() bool { return d.MayClaim && !d.Satisfied() }

// Counts reports whether the named cluster counts for the selector.
func (d Demand) Counts(cluster string) bool { return slices.Contains(d.Counting, cluster) }

// UsesOnly reports whether the terms use no label or property key outside an allowlist. An empty one allows all.
func (d Demand) UsesOnly(allowed []string) bool {
	var keys []string
	for _, term := range d.Terms {
		keys = slices.AppendSeq(keys, maps.Keys(term.MatchLabels))
		for _, expression := range slices.Concat(term.MatchLabelExpressions, term.MatchClusterPropertyExpressions) {
			keys = append(keys, expression.Key)
		}
	}
	return len(allowed) == 0 || !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(allowed, key) })
}

// Demands weighs each selector of a policy against the fleet. A cluster counts for every
// selector that it matches. The error says why the policy is invalid.
func Demands(spec *placementv1alpha1.PolicySpec, clusters []*clusterv1beta1.MemberCluster, gate Gate) ([]Demand, error) {
	selectors := spec.ClusterSelectors
	if len(selectors) == 0 {
		all := intstr.FromString(placementv1alpha1.CountAll)
		selectors = []placementv1alpha1.ClusterSelector{{Count: &all}}
	}
	demands := make([]Demand, len(selectors))
	for i, selector := range selectors {
		demand, err := demandOf(selector)
		if err != nil {
			return nil, fmt.Errorf("selector %d: %w", i, err)
		}
		demand.Index = i
		for _, cluster := range clusters {
			if Matches(selector.Terms, cluster) && gate.Admits(cluster) && Tolerates(spec.Tolerations, cluster.Spec.Taints) {
				demand.Counting = append(demand.Counting, cluster.Name)
			}
		}
		slices.Sort(demand.Counting)
		demands[i] = demand
	}
	return demands, nil
}

// Concerns reports whether any selector of a policy matches a cluster. If none does, the cluster has no bearing on its Demands.
func Concerns(spec *placementv1alpha1.PolicySpec, cluster *clusterv1beta1.MemberCluster) bool {
	for i := range spec.ClusterSelectors {
		if Matches(spec.ClusterSelectors[i].Terms, cluster) {
			return true
		}
	}
	return len(spec.ClusterSelectors) == 0
}

func demandOf(selector placementv1alpha1.ClusterSelector) (Demand, error) {
	demand := Demand{Terms: selector.Terms, MayClaim: selector.WhenUnfulfilled != placementv1alpha1.KeepSearching, Required: 1}
	for _, term := range selector.Terms {
		if err := ValidateTerm(term); err != nil {
			return demand, err
		}
	}
	if count := selector.Count; count != nil {
		demand.All = count.StrVal == placementv1alpha1.CountAll
		if !demand.All {
			demand.Required = count.IntValue()
		}
		if demand.Required < 1 || demand.Required > maxCount {
			return demand, fmt.Errorf("count %s is not from 1 to %d", count, maxCount)
		}
	}
	demand.Minimum = demand.Required
	if selector.MinCount != nil {
		demand.Minimum = int(*selector.MinCount)
	}
	if demand.All {
		demand.Required = demand.Minimum
	}
	return demand, nil
}
