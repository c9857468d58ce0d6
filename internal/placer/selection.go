package placer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

const kindNamespace = "Namespace"

// placeable lists the kinds that can be selected, in the order in which they are placed.
var placeable = []meta.RESTMapping{
	mapping(corev1.SchemeGroupVersion.WithKind(kindNamespace), meta.RESTScopeRoot),
	mapping(rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), meta.RESTScopeRoot),
	mapping(api.GroupVersion.WithKind(api.Scoped(api.KindEnvelope, "")), meta.RESTScopeRoot),
	mapping(corev1.SchemeGroupVersion.WithKind("ServiceAccount"), meta.RESTScopeNamespace),
	mapping(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace),
	mapping(corev1.SchemeGroupVersion.WithKind("ConfigMap"), meta.RESTScopeNamespace),
	mapping(corev1.SchemeGroupVersion.WithKind("Service"), meta.RESTScopeNamespace),
	mapping(appsv1.SchemeGroupVersion.WithKind("ReplicaSet"), meta.RESTScopeNamespace),
	mapping(appsv1.SchemeGroupVersion.WithKind("Deployment"), meta.RESTScopeNamespace),
	mapping(api.GroupVersion.WithKind(api.KindEnvelope), meta.RESTScopeNamespace),
}

func orderOf(kind string) int {
	return slices.IndexFunc(placeable, func(m meta.RESTMapping) bool { return m.GroupVersionKind.Kind == kind })
}

// maySelect errs towards true.
func maySelect(placement placement, o object) bool {
	if placement.Namespace != "" {
		return o.GetNamespace() == placement.Namespace
	}
	kind, name := o.GetKind(), o.GetName()
	if o.GetNamespace() != "" {
		kind, name = kindNamespace, o.GetNamespace()
	}
	return slices.ContainsFunc(placement.Spec.ResourceSelectors, func(s api.ResourceSelector) bool { return s.Kind == kind && cmp.Or(s.Name, name) == name })
}

// selectObjects returns copies without the hub's bookkeeping, or what is wrong with the selectors.
func (p *placer) selectObjects(placement placement) (selected []object, invalid error) {
	namespace := placement.Namespace
	for _, selector := range placement.Spec.ResourceSelectors {
		if selector.Kind == kindNamespace && selector.SelectionScope == api.NamespaceWithSelectors && placement.Namespace == "" {
			namespace = selector.Name
		}
	}
	for _, selector := range placement.Spec.ResourceSelectors {
		order, within := orderOf(selector.Kind), ""
		if order < 0 {
			continue
		} else if namespaced := placeable[order].Scope == meta.RESTScopeNamespace; (namespaced && namespace == "") || (!namespaced && placement.Namespace != "") {
			return nil, fmt.Errorf("a %s cannot select a %s", placement.Kind, selector.Kind)
		} else if namespaced {
			within = namespace
		}
		for _, o := range p.objects[selector.Kind].Under(within) {
			if name := o.GetName(); cmp.Or(selector.Name, name) != name || !hasLabels(selector.LabelSelector, o.GetLabels()) || o.GetDeletionTimestamp() != nil {
				continue
			} else if selector.Kind == kindNamespace && (name == "default" || strings.HasPrefix(name, "kube-") || strings.HasPrefix(name, "fleet-")) {
				return nil, fmt.Errorf("the namespace %s is reserved", name)
			}
			selected = append(selected, o)
			for i := 0; i < len(placeable) && selector.Kind == kindNamespace && selector.SelectionScope != api.NamespaceOnly && selector.SelectionScope != api.NamespaceWithSelectors; i++ {
				selected = append(selected, p.objects[placeable[i].GroupVersionKind.Kind].Under(o.GetName())...)
			}
		}
	}
	slices.SortFunc(selected, func(a, b object) int {
		return cmp.Or(orderOf(a.GetKind())-orderOf(b.GetKind()), cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	selected = slices.DeleteFunc(slices.Compact(selected), staysOnHub)
	for i := range selected {
		selected[i] = withoutBookkeeping(selected[i])
	}
	return selected, nil
}

func staysOnHub(o object) bool {
	return o.GetDeletionTimestamp() != nil || o.Object["type"] == string(corev1.SecretTypeServiceAccountToken) ||
		(o.GetKind() == "ConfigMap" && o.GetName() == "kube-root-ca.crt") || (o.GetKind() == "ServiceAccount" && o.GetName() == "default") ||
		(o.GetKind() == "ReplicaSet" && len(o.GetOwnerReferences()) > 0)
}

func withoutBookkeeping(o object) object {
	o = o.DeepCopy()
	delete(o.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences"} {
		unstructured.RemoveNestedField(o.Object, "metadata", field)
	}
	annotations := o.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	delete(annotations, "deployment.kubernetes.io/revision")
	if o.SetAnnotations(annotations); len(annotations) == 0 {
		o.SetAnnotations(nil)
	}
	if spec, _ := o.Object["spec"].(map[string]any); o.GetKind() == "Service" {
		if spec["clusterIP"] != corev1.ClusterIPNone {
			delete(spec, "clusterIP")
			delete(spec, "clusterIPs")
		}
		delete(spec, "healthCheckNodePort")
		ports, _ := spec["ports"].([]any)
		for _, port := range ports {
			delete(port.(map[string]any), "nodePort")
		}
	}
	return o
}
