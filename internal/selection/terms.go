// Package selection decides which clusters match a term, are eligible, and count for a policy.
// The fakes act on it and the invariants judge by it, so it is tested against literal tables.
package selection

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

const resourcePrefix = "resources.kubernetes-fleet.io/"

// Matches reports whether a cluster meets any of the terms. No terms match every cluster.
func Matches(terms []placementv1alpha1.Term, cluster *clusterv1beta1.MemberCluster) bool {
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term placementv1alpha1.Term) bool {
		return MatchesLabels(term, cluster.Labels) && matchesProperties(term, &cluster.Status.Reported)
	})
}

// AnyMatchesLabels is Matches for a cluster that has reported no properties yet, and may come to meet those parts.
func AnyMatchesLabels(terms []placementv1alpha1.Term, labels map[string]string) bool {
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term placementv1alpha1.Term) bool { return MatchesLabels(term, labels) })
}

// MatchesLabels reports whether labels meet the label parts of a term.
func MatchesLabels(term placementv1alpha1.Term, labels map[string]string) bool {
	for key, want := range term.MatchLabels {
		if value, present := labels[key]; !present || value != want {
			return false
		}
	}
	for _, expression := range term.MatchLabelExpressions {
		value, present := labels[expression.Key]
		if isNumeric(expression.Operator) || !holds(expression, value, present) {
			return false
		}
	}
	return true
}

func matchesProperties(term placementv1alpha1.Term, reported *clusterv1beta1.Reported) bool {
	for _, expression := range term.MatchClusterPropertyExpressions {
		if value, present := Property(reported, expression.Key); !holds(expression, value, present) {
			return false
		}
	}
	return true
}

// Property returns what a cluster reports under a key, and whether it does.
func Property(reported *clusterv1beta1.Reported, key string) (string, bool) {
	list, name, isResource := ResourceProperty(&reported.ResourceUsage, key)
	if !isResource {
		value, present := reported.Properties[key]
		return value.Value, present
	}
	quantity, present := (*list)[name]
	return quantity.String(), present
}

// ResourceProperty finds the list and the resource that a key such as
// resources.kubernetes-fleet.io/total-cpu reads. It returns false for any other key.
func ResourceProperty(usage *clusterv1beta1.ResourceUsage, key string) (*corev1.ResourceList, corev1.ResourceName, bool) {
	rest, hasPrefix := strings.CutPrefix(key, resourcePrefix)
	kind, name, _ := strings.Cut(rest, "-")
	switch {
	case hasPrefix && kind == "total":
		return &usage.Capacity, corev1.ResourceName(name), true
	case hasPrefix && kind == "allocatable":
		return &usage.Allocatable, corev1.ResourceName(name), true
	case hasPrefix && kind == "available":
		return &usage.Available, corev1.ResourceName(name), true
	}
	return nil, "", false
}

// comparisons gives, for each numeric operator, the results of Cmp that satisfy it.
var comparisons = map[placementv1alpha1.Operator][]int{
	placementv1alpha1.OperatorGt: {1},
	placementv1alpha1.OperatorGe: {0, 1},
	placementv1alpha1.OperatorLt: {-1},
	placementv1alpha1.OperatorLe: {-1, 0},
	placementv1alpha1.OperatorEq: {0},
	placementv1alpha1.OperatorNe: {-1, 1},
}

func isNumeric(operator placementv1alpha1.Operator) bool { return comparisons[operator] != nil }

func holds(expression placementv1alpha1.Expression, value string, present bool) bool {
	switch expression.Operator {
	case placementv1alpha1.OperatorIn:
		return present && slices.Contains(expression.Values, value)
	case placementv1alpha1.OperatorNotIn:
		return !present || !slices.Contains(expression.Values, value)
	case placementv1alpha1.OperatorExists:
		return present
	case placementv1alpha1.OperatorDoesNotExist:
		return !present
	}
	if !present || len(expression.Values) != 1 {
		return false
	}
	left, leftErr := resource.ParseQuantity(value)
	right, rightErr := resource.ParseQuantity(expression.Values[0])
	return leftErr == nil && rightErr == nil && slices.Contains(comparisons[expression.Operator], left.Cmp(right))
}

// ValidateTerm reports what the schema lets through but no cluster could be tested against.
func ValidateTerm(term placementv1alpha1.Term) error {
	var faults []error
	for _, key := range slices.Sorted(maps.Keys(term.MatchLabels)) {
		faults = append(faults, validateLabel(key, term.MatchLabels[key]))
	}
	for _, expression := range term.MatchLabelExpressions {
		if isNumeric(expression.Operator) {
			faults = append(faults, fmt.Errorf("label %q cannot be compared with %s", expression.Key, expression.Operator))
		}
		faults = append(faults, validateLabel(expression.Key, expression.Values...))
	}
	for _, expression := range term.MatchClusterPropertyExpressions {
		faults = append(faults, validateProperty(expression))
	}
	return errors.Join(faults...)
}

func validateLabel(key string, values ...string) error {
	if len(validation.IsQualifiedName(key)) > 0 {
		return fmt.Errorf("%q is not a label key", key)
	}
	for _, value := range values {
		if len(validation.IsValidLabelValue(value)) > 0 {
			return fmt.Errorf("%q is not a label value", value)
		}
	}
	return nil
}

func validateProperty(expression placementv1alpha1.Expression) error {
	key := expression.Key
	if isNumeric(expression.Operator) {
		if _, err := resource.ParseQuantity(strings.Join(expression.Values, ",")); err != nil {
			return fmt.Errorf("property %q is compared with %q, which is not a quantity", key, expression.Values)
		}
	}
	if strings.HasPrefix(key, resourcePrefix) {
		_, name, known := ResourceProperty(&clusterv1beta1.ResourceUsage{}, key)
		if !known || len(validation.IsQualifiedName(string(name))) > 0 {
			return fmt.Errorf("%q is not a resource property", key)
		}
		if expression.Operator == placementv1alpha1.OperatorIn || expression.Operator == placementv1alpha1.OperatorNotIn {
			return fmt.Errorf("resource property %q cannot be compared with %s", key, expression.Operator)
		}
		return nil
	}
	for i, part := range strings.Split(key, "/") {
		isDomain := i == 0 && len(validation.IsDNS1123Subdomain(part)) == 0
		if !isDomain && len(validation.IsQualifiedName(part)) > 0 {
			return fmt.Errorf("%q is not a property key", key)
		}
	}
	return nil
}

// SameTerms reports whether two lists hold the same terms in the same order.
func SameTerms(a, b []placementv1alpha1.Term) bool { return equality.Semantic.DeepEqual(a, b) }
