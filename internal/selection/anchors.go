package selection

import (
	"maps"
	"slices"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// everyCluster is the anchor that all clusters have.
const everyCluster = ""

// ClusterAnchors returns the keys under which to index a cluster with these labels. A cluster shares
// a key with any terms that it matches, so an index spares a look at the rest of a large fleet.
func ClusterAnchors(labels map[string]string) []string {
	anchors := append(make([]string, 0, len(labels)+1), everyCluster)
	for key, value := range labels {
		anchors = append(anchors, key+"="+value)
	}
	return anchors
}

// TermAnchors returns the keys under which to look for the clusters that may match some terms.
func TermAnchors(terms []placementv1alpha1.Term) (anchors []string) {
	for _, term := range terms {
		if len(term.MatchLabels) == 0 {
			return []string{everyCluster}
		}
		key := slices.Min(slices.Collect(maps.Keys(term.MatchLabels)))
		anchors = append(anchors, key+"="+term.MatchLabels[key])
	}
	if len(terms) == 0 {
		return []string{everyCluster}
	}
	return anchors
}

// PolicyAnchors is TermAnchors for all of a policy's selectors.
func PolicyAnchors(spec *placementv1alpha1.PolicySpec) (anchors []string) {
	for _, selector := range spec.ClusterSelectors {
		anchors = append(anchors, TermAnchors(selector.Terms)...)
	}
	if len(spec.ClusterSelectors) == 0 {
		return []string{everyCluster}
	}
	return anchors
}
