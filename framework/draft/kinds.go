package draft

import (
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// kind is a kind of the draft, and what the operator was seen to do with it.
type kind struct {
	schema.GroupVersionKind
	Resource   string
	Namespaced bool
	// definition is nil for a built-in kind.
	definition *apiextensionsv1.CustomResourceDefinitionVersion

	Heartbeats, Writes []string
	// Read is true if the operator watches the kind from its start.
	Read bool
	// Made is true if it creates any, and Deletes if it deletes one while their owner is being set up.
	Made, Deletes bool
	// Left says what stayed after a deletion, if anything did.
	Left string
}

// APIVersion is as an object gives it.
func (k *kind) APIVersion() string { return k.GroupVersion().String() }

// workloads are the kinds that templates/fakes.yaml makes ready.
var workloads = []schema.GroupVersionResource{
	{Group: "apps", Version: "v1", Resource: "deployments"}, {Group: "apps", Version: "v1", Resource: "statefulsets"},
	{Group: "apps", Version: "v1", Resource: "daemonsets"}, {Group: "apps", Version: "v1", Resource: "replicasets"},
	{Group: "batch", Version: "v1", Resource: "jobs"}, {Version: "v1", Resource: "pods"}, {Version: "v1", Resource: "persistentvolumeclaims"},
}

// usual are listed in the first probe with the workloads, which spares most operators a probe that only finds them.
var usual = []schema.GroupVersionResource{
	{Version: "v1", Resource: "configmaps"}, {Version: "v1", Resource: "secrets"}, {Version: "v1", Resource: "services"}, {Version: "v1", Resource: "serviceaccounts"},
}

// IsWorkload reports whether a stock fake makes the kind ready.
func (k *kind) IsWorkload() bool {
	return slices.Contains(workloads, k.GroupVersion().WithResource(k.Resource))
}

// builtIn maps the kinds that client-go knows, with no cluster to ask.
var builtIn = sync.OnceValue(func() meta.RESTMapper { return testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme) })

// kindOf returns the kind of an object, or nil if it is neither built in nor served by the CRDs.
func (d *draft) kindOf(name schema.GroupVersionKind) *kind {
	for _, crd := range d.crds {
		for i, version := range crd.Spec.Versions {
			if version.Served && name == (schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}) {
				return &kind{GroupVersionKind: name, Resource: crd.Spec.Names.Plural, Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped, definition: &crd.Spec.Versions[i]}
			}
		}
	}
	mapping, err := builtIn().RESTMapping(name.GroupKind(), name.Version)
	if err != nil {
		return nil
	}
	return &kind{GroupVersionKind: name, Resource: mapping.Resource.Resource, Namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace}
}

// kindAt is kindOf for the place of a request.
func (d *draft) kindAt(resource schema.GroupVersionResource) *kind {
	for _, crd := range d.crds {
		if crd.Spec.Group == resource.Group && crd.Spec.Names.Plural == resource.Resource {
			return d.kindOf(resource.GroupVersion().WithKind(crd.Spec.Names.Kind))
		}
	}
	name, _ := builtIn().KindFor(resource) // What is unknown has no name, and so no kind.
	return d.kindOf(name)
}

// list adds a kind unless the draft has it in some version, and returns the one that it has.
func (d *draft) list(k *kind) *kind {
	if listed := d.listed(k.GroupKind()); listed != nil {
		return listed
	}
	d.Kinds = append(d.Kinds, k)
	return k
}

func (d *draft) listed(name schema.GroupKind) *kind {
	if i := slices.IndexFunc(d.Kinds, func(k *kind) bool { return k.GroupKind() == name }); i >= 0 {
		return d.Kinds[i]
	}
	return nil
}

// Ref is how the contract refers to a kind: with its group if another has the same name.
func (d *draft) Ref(k *kind) string {
	if slices.ContainsFunc(d.Kinds, func(other *kind) bool { return other != k && other.Kind == k.Kind }) {
		return k.GroupKind().String()
	}
	return k.Kind
}

// IsUnfinished is true for a kind whose status waits for workloads that never turn ready.
func (d *draft) IsUnfinished(k *kind) bool {
	return d.NoFakes != "" && d.isOwner(k) && slices.Contains(k.Writes, "status")
}

// Faked lists the kinds that the contract has a fake for.
func (d *draft) Faked() []*kind {
	return slices.DeleteFunc(slices.Clone(d.Kinds), func(k *kind) bool { return !k.IsWorkload() || d.NoFakes != "" || d.isOwner(k) })
}
