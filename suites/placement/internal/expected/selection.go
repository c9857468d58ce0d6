package expected

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// Object is one on the hub, or a manifest.
type Object = *unstructured.Unstructured

// KindNamespace is the kind whose selection brings other objects with it.
const KindNamespace = "Namespace"

// Kinds holds those whose placement is judged, and whether each is namespaced.
var Kinds = map[string]bool{
	KindNamespace: false, "ClusterRole": false, api.Scoped(api.KindEnvelope, ""): false,
	"ConfigMap": true, "Secret": true, "ServiceAccount": true, "Service": true, "Deployment": true, "ReplicaSet": true, "Pod": true, api.KindEnvelope: true,
}

// Selections counts the selectors of a placement that take an object. namespace is that of the object, or nil if it has none.
func Selections(placement *api.ResourcePlacement, object, namespace Object) (count int) {
	if object.GetDeletionTimestamp() != nil || (placement.Namespace == "" && namespace != nil && namespace.GetDeletionTimestamp() != nil) {
		return 0
	}
	within := homeOf(placement)
	for _, selector := range placement.Spec.ResourceSelectors {
		direct := takes(selector, object) && (object.GetNamespace() == within || (object.GetNamespace() == "" && placement.Namespace == ""))
		wholeNamespace := selector.SelectionScope != api.NamespaceOnly && selector.SelectionScope != api.NamespaceWithSelectors
		if direct || (placement.Namespace == "" && namespace != nil && wholeNamespace && takes(selector, namespace)) {
			count++
		}
	}
	return count
}

// homeOf is the namespace in which a placement's selectors of namespaced kinds look, or "" if they have none.
func homeOf(placement *api.ResourcePlacement) string {
	for _, selector := range placement.Spec.ResourceSelectors {
		if placement.Namespace == "" && selector.Kind == KindNamespace && selector.SelectionScope == api.NamespaceWithSelectors {
			return selector.Name
		}
	}
	return placement.Namespace
}

func takes(selector api.ResourceSelector, object Object) bool {
	kind := object.GroupVersionKind()
	return selector.Group == kind.Group && selector.Kind == kind.Kind && (selector.Name == "" || selector.Name == object.GetName()) && matchesLabels(selector.LabelSelector, object.GetLabels())
}

// Invalid is true for a placement that names a reserved namespace, or a kind of the wrong scope.
func Invalid(placement *api.ResourcePlacement) bool {
	return slices.ContainsFunc(placement.Spec.ResourceSelectors, func(selector api.ResourceSelector) bool {
		namespaced, known := Kinds[selector.Kind]
		return (selector.Kind == KindNamespace && Reserved(selector.Name)) || (known && namespaced && homeOf(placement) == "") || (known && !namespaced && placement.Namespace != "")
	})
}

// Reserved is true for a namespace that is never placed.
func Reserved(namespace string) bool {
	return namespace == "default" || strings.HasPrefix(namespace, "kube-") || strings.HasPrefix(namespace, "fleet-")
}

// Local is true for an object that each cluster makes for itself.
func Local(object Object) bool {
	switch object.GetKind() {
	case "Pod", "Event", "Lease":
		return true
	case "ConfigMap":
		return object.GetName() == "kube-root-ca.crt"
	case "ServiceAccount":
		return object.GetName() == "default"
	case "Secret":
		return object.Object["type"] == string(corev1.SecretTypeServiceAccountToken)
	case "ReplicaSet":
		return len(object.GetOwnerReferences()) > 0
	}
	return false
}

// Manifests returns what a selected object puts on a member, before overrides: itself, or an envelope's contents.
func Manifests(object Object) (manifests []Object) {
	if !strings.HasSuffix(object.GetKind(), api.KindEnvelope) {
		return []Object{WithoutBookkeeping(object)}
	}
	data, _ := object.Object["data"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if fields, isObject := data[name].(map[string]any); isObject {
			manifests = append(manifests, &unstructured.Unstructured{Object: fields})
		}
	}
	return manifests
}

var bookkeeping = [][]string{
	{"status"}, {"metadata", "uid"}, {"metadata", "resourceVersion"}, {"metadata", "generation"}, {"metadata", "creationTimestamp"},
	{"metadata", "managedFields"}, {"metadata", "ownerReferences"},
	{"metadata", "annotations", corev1.LastAppliedConfigAnnotation}, {"metadata", "annotations", "deployment.kubernetes.io/revision"},
}

// WithoutBookkeeping returns a copy that lacks what only the hub's own cluster gave the object.
func WithoutBookkeeping(object Object) Object {
	object = object.DeepCopy()
	for _, path := range bookkeeping {
		unstructured.RemoveNestedField(object.Object, path...)
	}
	if len(object.GetAnnotations()) == 0 {
		object.SetAnnotations(nil)
	}
	spec, _ := object.Object["spec"].(map[string]any)
	if object.GetKind() != "Service" {
		return object
	}
	maps.DeleteFunc(spec, func(field string, _ any) bool { return field == "healthCheckNodePort" })
	if address := spec["clusterIP"]; address != corev1.ClusterIPNone {
		maps.DeleteFunc(spec, func(field string, _ any) bool { return strings.HasPrefix(field, "clusterIP") })
	}
	ports, _ := spec["ports"].([]any)
	for _, port := range ports {
		fields, _ := port.(map[string]any)
		delete(fields, "nodePort")
	}
	return object
}
