package placer

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// dropout is how long a cluster may be silent or unhealthy and still be picked.
const dropout = 5 * time.Minute

// pick is a cluster, with the scores that it had when it was picked.
type pick struct {
	Name     string
	Spread   int `json:",omitempty"`
	Affinity int `json:",omitempty"`
}

func betterFirst(a, b pick) int {
	return cmp.Or(cmp.Compare(b.Spread, a.Spread), cmp.Compare(b.Affinity, a.Affinity), cmp.Compare(b.Name, a.Name))
}

// schedule keeps the picks whose clusters are still there, and adds to them or drops the worst. It returns them best first.
func schedule(placement placement, picks []pick, members []member) []pick {
	policy := placement.Spec.Policy
	members = slices.DeleteFunc(members, func(m member) bool { return m.DeletionTimestamp != nil })
	picked := func(m member) bool { return slices.ContainsFunc(picks, func(p pick) bool { return p.Name == m.Name }) }
	picks = slices.DeleteFunc(picks, func(p pick) bool {
		return !slices.ContainsFunc(members, func(m member) bool { return m.Name == p.Name })
	})
	pool := slices.DeleteFunc(members, func(m member) bool { return !picked(m) && !mayPick(placement, m) })
	wanted := len(pool)
	if policy.PlacementType == api.PickN {
		wanted = int(policy.NumberOfClusters)
	}
	for len(picks) < wanted {
		var choices []pick
		for _, m := range pool {
			if spread, allowed := spreadScore(policy, m, pool, picked); allowed && !picked(m) {
				choices = append(choices, pick{m.Name, spread, affinityScore(policy, m, pool)})
			}
		}
		if len(choices) == 0 {
			break
		}
		picks = append(picks, slices.MinFunc(choices, betterFirst))
	}
	slices.SortFunc(picks, betterFirst)
	return picks[:min(wanted, len(picks))]
}

// concerns reports whether a change to a cluster, which may be nil, could matter to a placement.
func concerns(placement placement, m member) bool {
	policy := placement.Spec.Policy
	return m != nil && (slices.Contains(policy.ClusterNames, m.Name) || (policy.PlacementType != api.PickFixed && meets(policy.Affinity.Cluster.Required, m)) ||
		slices.ContainsFunc(placement.Status.Clusters, func(status api.ClusterStatus) bool { return status.ClusterName == m.Name }))
}

func mayPick(placement placement, m member) bool {
	policy := placement.Spec.Policy
	if policy.PlacementType == api.PickFixed {
		return slices.Contains(policy.ClusterNames, m.Name) && eligible(m)
	}
	_, hasNamespace := m.Status.Namespaces[placement.Namespace]
	lacksNamespace := placement.Namespace != "" && !hasNamespace && meta.FindStatusCondition(m.Status.Conditions, api.ConditionListsNamespaces) != nil
	return meets(policy.Affinity.Cluster.Required, m) && eligible(m) && !lacksNamespace && !slices.ContainsFunc(m.Spec.Taints, func(taint clusterv1beta1.Taint) bool {
		return !slices.ContainsFunc(policy.Tolerations, func(t api.Toleration) bool {
			return (t.Operator == "Exists" && (t.Key == "" || t.Key == taint.Key)) || (t.Key == taint.Key && t.Value == taint.Value)
		})
	})
}

func eligible(m member) bool {
	agent := m.Status.Agent(clusterv1beta1.MemberAgent)
	if agent == nil || !meta.IsStatusConditionTrue(agent.Conditions, clusterv1beta1.ConditionJoined) || time.Since(agent.LastReceivedHeartbeat.Time) > dropout {
		return false
	}
	healthy := meta.FindStatusCondition(agent.Conditions, clusterv1beta1.ConditionHealthy)
	return healthy != nil && (healthy.Status == metav1.ConditionTrue || time.Since(healthy.LastTransitionTime.Time) <= dropout)
}

func meets(selector *api.ClusterSelector, m member) bool {
	return selector == nil || len(selector.Terms) == 0 || slices.ContainsFunc(selector.Terms, func(term api.Term) bool {
		return hasLabels(term.LabelSelector, m.Labels) && !slices.ContainsFunc(term.PropertySelector.Expressions, func(e api.PropertyExpression) bool {
			have, known := property(m, e.Name)
			want, err := resource.ParseQuantity(strings.Join(e.Values, ""))
			order := have.Cmp(want)
			return !known || err != nil || !map[string]bool{"Gt": order > 0, "Ge": order >= 0, "Eq": order == 0, "Ne": order != 0, "Lt": order < 0, "Le": order <= 0}[e.Operator]
		})
	})
}

func hasLabels(selector *metav1.LabelSelector, set map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || (err == nil && parsed.Matches(labels.Set(set)))
}

func property(m member, name string) (resource.Quantity, bool) {
	usage := m.Status.ResourceUsage
	for prefix, list := range map[string]corev1.ResourceList{"total-": usage.Capacity, "allocatable-": usage.Allocatable, "available-": usage.Available} {
		if resourceName, found := strings.CutPrefix(name, "resources.kubernetes-fleet.io/"+prefix); found {
			quantity, known := list[corev1.ResourceName(resourceName)]
			return quantity, known
		}
	}
	quantity, err := resource.ParseQuantity(m.Status.Properties[name].Value)
	return quantity, err == nil
}

func affinityScore(policy api.Policy, m member, pool []member) (score int) {
	for _, preference := range policy.Affinity.Cluster.Preferred {
		share := 1.0
		if sorter := preference.Term.PropertySorter; sorter != nil {
			share = sortedShare(*sorter, m, pool)
		}
		if hasLabels(preference.Term.LabelSelector, m.Labels) {
			score += int(math.Round(share * float64(preference.Weight)))
		}
	}
	return score
}

// sortedShare is from 0 for the cluster that a sorter puts last to 1 for the first.
func sortedShare(sorter api.PropertySorter, m member, pool []member) float64 {
	least, most := math.Inf(1), math.Inf(-1)
	for _, other := range pool {
		if value, known := property(other, sorter.Name); known {
			least, most = min(least, value.AsApproximateFloat64()), max(most, value.AsApproximateFloat64())
		}
	}
	own, known := property(m, sorter.Name)
	if !known || least == most {
		return 0
	} else if sorter.SortOrder == "Ascending" {
		return (most - own.AsApproximateFloat64()) / (most - least)
	}
	return (own.AsApproximateFloat64() - least) / (most - least)
}

// spreadScore prefers the least skew, and then the emptiest domain.
func spreadScore(policy api.Policy, m member, pool []member, picked func(member) bool) (score int, allowed bool) {
	for _, constraint := range policy.Spread {
		counts := map[string]int{}
		for _, other := range pool {
			if domain, labelled := other.Labels[constraint.TopologyKey]; labelled && (picked(other) || other == m) {
				counts[domain]++
			} else if labelled {
				counts[domain] += 0
			}
		}
		if len(counts) == 0 {
			continue
		}
		all := slices.Collect(maps.Values(counts))
		skew := slices.Max(all) - slices.Min(all)
		domain, labelled := m.Labels[constraint.TopologyKey]
		if labelled && skew > int(constraint.MaxSkew) && constraint.WhenUnsatisfiable != api.ScheduleAnyway {
			return 0, false
		}
		score -= skew*len(pool) + counts[domain]
	}
	return score, true
}
