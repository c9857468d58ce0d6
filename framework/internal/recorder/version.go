package recorder

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

func isHeartbeat(kind matrix.Kind, version history.Version) bool {
	return len(kind.Heartbeats) > 0 && version.Change == history.Updated && !version.Deletes() &&
		!slices.ContainsFunc(version.Edits(), func(edit history.Edit) bool {
			return !slices.Contains(kind.Heartbeats, edit.Path[len(edit.Path)-1]) && !alikeBut(kind.Heartbeats, edit.Before, edit.After)
		})
}

// isTheServersOwn is true for an object that the API server makes for itself. On a busy machine,
// it makes the Service kubernetes ten seconds after it is ready, and teardown must not take that for the cell's.
func isTheServersOwn(object *unstructured.Unstructured, fields []metav1.ManagedFieldsEntry) bool {
	return len(fields) == 1 && fields[0].Manager == "kube-apiserver" && (object.GetName() == "kubernetes" || object.GetNamespace() == metav1.NamespaceSystem)
}

// alikeBut compares two JSON values, leaving out the fields of certain names at any depth.
func alikeBut(ignored []string, a, b any) bool {
	switch a := a.(type) {
	case []any:
		list, isList := b.([]any)
		return isList && slices.EqualFunc(a, list, func(a, b any) bool { return alikeBut(ignored, a, b) })
	case map[string]any:
		object, isObject := b.(map[string]any)
		for key, value := range a {
			isObject = isObject && (slices.Contains(ignored, key) || alikeBut(ignored, value, object[key]))
		}
		return isObject && len(a) == len(object)
	}
	return reflect.DeepEqual(a, b)
}

// lastManager returns the field manager whose entry is new or has grown, or else the one that wrote last.
// Entries keep whole seconds, so two managers that rewrite their own fields within one cannot be told apart.
func lastManager(before, after []metav1.ManagedFieldsEntry) string {
	var latest metav1.ManagedFieldsEntry
	size := func(entry metav1.ManagedFieldsEntry) int {
		if entry.FieldsV1 == nil {
			return 0
		}
		return entry.FieldsV1.Size()
	}
	for _, entry := range after {
		i := slices.IndexFunc(before, func(earlier metav1.ManagedFieldsEntry) bool {
			return earlier.Manager == entry.Manager && earlier.Operation == entry.Operation && earlier.Subresource == entry.Subresource
		})
		if i < 0 || !before[i].Time.Equal(entry.Time) || size(entry) > size(before[i]) {
			return entry.Manager
		}
		if !entry.Time.Before(latest.Time) {
			latest = entry
		}
	}
	return latest.Manager
}
