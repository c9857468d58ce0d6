package provisioner

import (
	"flag"
	"maps"
	"testing"

	"pgregory.net/rapid"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// The oracle tries every labelling of two keys, with one value that no expression names.
func TestLabelsMeetEveryTermThatCanBeMet(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	keys, values := rapid.SampledFrom([]string{"a", "b"}), rapid.SampledFrom([]string{"x", "y", "value-0"})
	expressions := rapid.Custom(func(t *rapid.T) placementv1alpha1.Expression {
		expression := placementv1alpha1.Expression{Key: keys.Draw(t, "key")}
		expression.Operator = rapid.SampledFrom([]placementv1alpha1.Operator{"In", "NotIn", "Exists", "DoesNotExist"}).Draw(t, "operator")
		if expression.Operator == "In" || expression.Operator == "NotIn" {
			expression.Values = rapid.SliceOfN(values, 1, 3).Draw(t, "values")
		}
		return expression
	})
	rapid.Check(t, func(t *rapid.T) {
		term := placementv1alpha1.Term{
			MatchLabels:           rapid.MapOfN(keys, values, 0, 1).Draw(t, "labels"),
			MatchLabelExpressions: rapid.SliceOfN(expressions, 0, 4).Draw(t, "expressions"),
		}
		var canBeMet bool
		choices := []string{"", "x", "y", "value-0", "other"}
		for _, a := range choices {
			for _, b := range choices {
				labels := map[string]string{"a": a, "b": b}
				maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
				canBeMet = canBeMet || selection.MatchesLabels(term, labels)
			}
		}
		labels, possible := labelsFor([]placementv1alpha1.Term{term})
		if possible != canBeMet || (possible && !selection.MatchesLabels(term, labels)) {
			t.Fatalf("got %v, %t; the term can be met: %t", labels, possible, canBeMet)
		}
	})
}
