package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/matrix"
)

// staleness says how an object's status lags behind its generation, or is empty. Each condition that a partial
// object names has to have observed it. One that gives no generation goes by the status's own.
func staleness(want matrix.Object, object *unstructured.Unstructured) string {
	conditions := func(fields matrix.Object) []any {
		value, _, _ := unstructured.NestedFieldNoCopy(fields, "status", "conditions")
		list, _ := value.([]any)
		return list
	}
	ofStatus, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "observedGeneration")
	observed := map[string]any{}
	for _, item := range conditions(object.Object) {
		condition, _ := item.(matrix.Object)
		if slices.ContainsFunc(conditions(want), func(wanted any) bool { fields, _ := wanted.(matrix.Object); return fields["type"] == condition["type"] }) {
			observed[fmt.Sprintf("status.conditions[%s]", condition["type"])] = cmp.Or(condition["observedGeneration"], ofStatus)
		}
	}
	if len(observed) == 0 {
		observed["status"] = ofStatus
	}
	for _, path := range slices.Sorted(maps.Keys(observed)) {
		if observed[path] != object.GetGeneration() {
			return fmt.Sprintf("%s.observedGeneration is %s, not %d", path, match.Show(observed[path]), object.GetGeneration())
		}
	}
	return ""
}
