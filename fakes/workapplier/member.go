package workapplier

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/internal/loop"
)

var appliedWorks = workv1beta1.GroupVersion.WithResource("appliedworks")

// objectKey names an object on the member.
type objectKey struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

func keyOf(id workv1beta1.Identifier) objectKey {
	return objectKey{schema.GroupVersionResource{Group: id.Group, Version: id.Version, Resource: id.Resource}, id.Namespace, id.Name}
}

// is reports whether two keys name one object, in whichever versions.
func (k objectKey) is(other objectKey) bool {
	return k.name == other.name && k.namespace == other.namespace && k.resource.GroupResource() == other.resource.GroupResource()
}

func (a *applier) api(key objectKey) dynamic.ResourceInterface {
	return a.objects.Resource(key.resource).Namespace(key.namespace)
}

func (a *applier) concern(work string, keys []objectKey) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.concerns[work] = keys; keys == nil {
		delete(a.concerns, work)
	}
}

// follow brings a Work back whenever an object of this kind that concerns it changes.
func (a *applier) follow(ctx context.Context, resource schema.GroupVersionResource) error {
	return a.kinds.Follow(ctx, resource, func(before, after *loop.Metadata) {
		object := cmp.Or(after, before)
		a.mu.Lock()
		defer a.mu.Unlock()
		for work, keys := range a.concerns {
			if slices.ContainsFunc(keys, objectKey{resource, object.Namespace, object.Name}.is) {
				a.loop.Enqueue(work)
			}
		}
	})
}

// state is a Work's generation, and the version of each of its objects.
type state struct {
	uid        types.UID
	generation int64
	versions   map[objectKey]string
}

// isCurrent reports whether the caches show just what the last pass left, as they do after the events of its own writes.
func (a *applier) isCurrent(name string) bool {
	work, left := a.works.Get(a.namespace, name), a.done[name]
	for key, version := range left.versions {
		if a.kinds.Version(key.resource, key.namespace, key.name) != version {
			return false
		}
	}
	return work != nil && work.UID == left.uid && work.Generation == left.generation && work.DeletionTimestamp == nil
}

func (p *pass) remember(items []*item) {
	left := state{p.work.UID, p.work.Generation, map[objectKey]string{}}
	for _, it := range items {
		if left.versions[keyOf(it.id)] = ""; it.live != nil {
			left.versions[keyOf(it.id)] = it.live.GetResourceVersion()
		}
	}
	p.done[p.work.Name] = left
}
