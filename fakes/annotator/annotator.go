// Package annotator keeps a placement policy for each object that has the annotation kubefleet.dev/cluster-selectors.
package annotator

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// Options configure an annotator. The zero value is ready.
type Options struct {
	// SkippedNamespaces are left alone, besides default, kube-* and fleet-*.
	SkippedNamespaces []string
}

type annotator struct {
	Options
	loop      *loop.Loop[source]
	discovery discovery.DiscoveryInterface
	objects   metadata.Interface
	kinds     *loop.Kinds
	// served holds the preferred version of each kind that can be placed. It is nil until the first discovery.
	served map[schema.GroupKind]schema.GroupVersionResource
	// crdChanged is when a CRD last changed. Discovery follows a moment later.
	crdChanged time.Time

	mu sync.Mutex
	// wanted holds the source that asks for each policy's name.
	wanted map[client.ObjectKey]source
}

// rediscover is the key that asks for the list of kinds to be read again.
var rediscover = source{}

// Start runs an annotator until ctx ends.
func Start(ctx context.Context, config *rest.Config, options Options) (fakes.Fake, error) {
	l, err := loop.New[source](config)
	if err != nil {
		return nil, err
	}
	config = loop.Unthrottled(config)
	a := &annotator{
		Options: options, loop: l, wanted: map[client.ObjectKey]source{},
		discovery: discovery.NewDiscoveryClientForConfigOrDie(config), objects: metadata.NewForConfigOrDie(config),
	}
	a.kinds = loop.NewKinds(l, a.objects)
	l.Enqueue(rediscover)
	loop.Watch(l, &placementv1alpha1.PlacementPolicy{}, &placementv1alpha1.PlacementPolicyList{},
		func(before, after *placementv1alpha1.PlacementPolicy) { a.policyChanged(cmp.Or(after, before)) })
	loop.Watch(l, &placementv1alpha1.ClusterPlacementPolicy{}, &placementv1alpha1.ClusterPlacementPolicyList{},
		func(before, after *placementv1alpha1.ClusterPlacementPolicy) { a.policyChanged(cmp.Or(after, before)) })
	return l.Start(ctx, func(ctx context.Context, key source) (time.Duration, error) {
		if key == rediscover {
			return a.discover(ctx)
		}
		return 0, a.reconcile(ctx, key)
	})
}

// policyChanged also finds the source of a policy that was made before a restart.
func (a *annotator) policyChanged(policy client.Object) {
	a.mu.Lock()
	candidates := []source{a.wanted[client.ObjectKeyFromObject(policy)]}
	a.mu.Unlock()
	for _, owner := range policy.GetOwnerReferences() {
		candidates = append(candidates, source{schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), policy.GetNamespace(), owner.Name})
	}
	for _, selected := range specOf(policy).ResourceSelectors {
		candidates = append(candidates, source{schema.GroupKind{Group: selected.APIGroup, Kind: selected.Kind}, policy.GetNamespace(), selected.Name})
	}
	for _, candidate := range candidates {
		if candidate != rediscover && candidate.policyName() == policy.GetName() {
			a.loop.Enqueue(candidate)
		}
	}
}

// discover keeps the kinds of a group that cannot be reached, so that an outage deletes no policy.
func (a *annotator) discover(ctx context.Context) (time.Duration, error) {
	const discoveryLag = 200 * time.Millisecond
	lists, err := a.discovery.ServerPreferredResources()
	failed, partly := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partly {
		return 0, err
	}
	served := map[schema.GroupKind]schema.GroupVersionResource{}
	for kind, resource := range a.served {
		if failed[resource.GroupVersion()] != nil {
			served[kind] = resource
		}
	}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, lists) {
		version, _ := schema.ParseGroupVersion(list.GroupVersion)
		for _, resource := range list.APIResources {
			if kind := version.WithKind(resource.Kind).GroupKind(); isPlaceable(kind) {
				served[kind] = version.WithResource(resource.Name)
			}
		}
	}
	a.served = served
	a.kinds.Keep(func(resource schema.GroupVersionResource) bool {
		return slices.Contains(slices.Collect(maps.Values(served)), resource)
	})
	for kind, resource := range served {
		if err := a.kinds.Follow(ctx, resource, func(before, after *loop.Metadata) { a.objectChanged(kind, before, after) }); err != nil {
			return 0, err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return time.Until(a.crdChanged.Add(discoveryLag)), nil
}

func (a *annotator) objectChanged(kind schema.GroupKind, before, after *loop.Metadata) {
	if kind.Kind == "CustomResourceDefinition" {
		a.mu.Lock()
		a.crdChanged = time.Now()
		a.mu.Unlock()
		a.loop.Enqueue(rediscover)
	}
	for _, object := range []*loop.Metadata{before, after} {
		if object != nil && metav1.HasAnnotation(object.ObjectMeta, Annotation) {
			a.loop.Enqueue(source{kind, object.Namespace, object.Name})
		}
	}
}
