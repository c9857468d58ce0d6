package provisioner

import (
	"fmt"
	"maps"
	"slices"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// labelsFor returns labels that meet one of the terms. Properties are the member agent's to
// report, so it prefers a term that asks for none.
func labelsFor(terms []placementv1alpha1.Term) (map[string]string, bool) {
	terms = slices.Clone(terms)
	slices.SortStableFunc(terms, func(a, b placementv1alpha1.Term) int {
		return len(a.MatchClusterPropertyExpressions) - len(b.MatchClusterPropertyExpressions)
	})
	for _, term := range terms {
		if labels := bestLabels(term); selection.ValidateTerm(term) == nil && selection.MatchesLabels(term, labels) {
			return labels, true
		}
	}
	return map[string]string{}, len(terms) == 0
}

// bestLabels meets the term if any labels can: keys are independent, so it solves each alone.
func bestLabels(term placementv1alpha1.Term) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, term.MatchLabels)
	byKey := map[string][]placementv1alpha1.Expression{}
	for _, expression := range term.MatchLabelExpressions {
		byKey[expression.Key] = append(byKey[expression.Key], expression)
	}
	for key, expressions := range byKey {
		forKey := placementv1alpha1.Term{MatchLabelExpressions: expressions}
		if _, fixed := labels[key]; fixed || selection.MatchesLabels(forKey, nil) {
			continue
		}
		for _, value := range candidates(expressions) {
			if selection.MatchesLabels(forKey, map[string]string{key: value}) {
				labels[key] = value
				break
			}
		}
	}
	return labels
}

// candidates are the values that the expressions name, and one that they do not.
func candidates(expressions []placementv1alpha1.Expression) []string {
	var named []string
	for _, expression := range expressions {
		named = append(named, expression.Values...)
	}
	for n := 0; ; n++ {
		if other := fmt.Sprintf("value-%d", n); !slices.Contains(named, other) {
			return append(named, other)
		}
	}
}
