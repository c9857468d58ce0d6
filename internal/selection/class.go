package selection

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// Deadlines are a class's durations with their defaults.
type Deadlines struct{ Pending, Provision, Join, Retry time.Duration }

// DeadlinesOf fills in what the class leaves out.
func DeadlinesOf(class *placementv1alpha1.ClusterProviderClass) Deadlines {
	or := func(given *metav1.Duration, minutes time.Duration) time.Duration {
		return cmp.Or(given, &metav1.Duration{Duration: minutes * time.Minute}).Duration
	}
	spec := class.Spec
	return Deadlines{or(spec.PendingClaimTTL, 30), or(spec.MaxProvisionDuration, 60), or(spec.JoinTimeout, 30), or(spec.RetryAfter, 15)}
}

// ResolveClass returns the class that a policy names, or with no name the only default one.
func ResolveClass(name string, classes []*placementv1alpha1.ClusterProviderClass) (*placementv1alpha1.ClusterProviderClass, error) {
	classes = slices.DeleteFunc(slices.Clone(classes), func(class *placementv1alpha1.ClusterProviderClass) bool {
		return class.Name != name && (name != "" || class.Annotations[placementv1alpha1.AnnotationDefaultClass] != "true")
	})
	switch {
	case len(classes) == 1:
		return classes[0], nil
	case name != "":
		return nil, fmt.Errorf("there is no class %s", name)
	}
	return nil, fmt.Errorf("the policy names no class, and %d are the default", len(classes))
}

// Admits reports whether a class's provider could deliver every part of every term.
func Admits(class *placementv1alpha1.ClusterProviderClass, terms []placementv1alpha1.Term) bool {
	vocabulary := cmp.Or(class.Spec.SelectorVocabulary, &placementv1alpha1.Vocabulary{})
	offers := func(key string, values ...string) bool {
		return slices.ContainsFunc(vocabulary.LabelKeys, func(label placementv1alpha1.LabelKey) bool {
			return label.Key == key && (len(label.Values) == 0 || !slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(label.Values, value) }))
		})
	}
	for _, term := range terms {
		for key, value := range term.MatchLabels {
			if !offers(key, value) {
				return false
			}
		}
		if slices.ContainsFunc(term.MatchLabelExpressions, func(e placementv1alpha1.Expression) bool { return e.Operator != "In" || !offers(e.Key, e.Values...) }) {
			return false
		}
		for _, expression := range term.MatchClusterPropertyExpressions {
			if !slices.ContainsFunc(vocabulary.PropertyKeys, func(property placementv1alpha1.PropertyKey) bool { return canMeet(property, expression) }) {
				return false
			}
		}
	}
	return true
}

// canMeet reports whether some quantity from the property's min to its max would meet the expression.
func canMeet(property placementv1alpha1.PropertyKey, expression placementv1alpha1.Expression) bool {
	if property.Key != expression.Key || len(expression.Values) != 1 {
		return false
	}
	wanted, err := resource.ParseQuantity(expression.Values[0])
	// against compares a bound with the wanted value. An absent bound is as far off as can be.
	against := func(bound string, absent int) int {
		if bound == "" {
			return absent
		}
		quantity, unparsable := resource.ParseQuantity(bound)
		err = cmp.Or(err, unparsable)
		return quantity.Cmp(wanted)
	}
	low, high := against(property.Min, -1), against(property.Max, 1)
	return err == nil && map[string]bool{"Gt": high > 0, "Ge": high >= 0, "Lt": low < 0, "Le": low <= 0, "Eq": low <= 0 && high >= 0}[string(expression.Operator)]
}
