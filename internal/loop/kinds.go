package loop

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
)

// Metadata is an object of any kind, as far as its metadata goes.
type Metadata = metav1.PartialObjectMetadata

// Kinds watches the metadata of kinds that are learned of while a loop runs. Only the loop's worker may call it.
type Kinds struct {
	client  metadata.Interface
	running *sync.WaitGroup
	watches map[schema.GroupVersionResource]kindWatch
}

type kindWatch struct {
	Cache[*Metadata]
	stop context.CancelFunc
}

// NewKinds returns a set of no watches, on the client's cluster, that the loop waits for when it stops.
func NewKinds[K comparable](l *Loop[K], client metadata.Interface) *Kinds {
	return &Kinds{client: client, running: &l.running, watches: map[schema.GroupVersionResource]kindWatch{}}
}

// Follow lists a kind unless it is watched already, and watches it until the context ends. changed is as for Watch.
func (k *Kinds) Follow(ctx context.Context, resource schema.GroupVersionResource, changed func(before, after *Metadata)) error {
	if k.watches[resource].stop != nil {
		return nil
	}
	api := k.client.Resource(resource)
	informer := newInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return api.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return api.Watch(ctx, options)
		},
	}, &Metadata{}, changed)
	ctx, stop := context.WithCancel(ctx)
	if err := runInformers(ctx, k.running, informer); err != nil {
		stop()
		return err
	}
	k.watches[resource] = kindWatch{Cache[*Metadata]{informer.GetIndexer()}, stop}
	return nil
}

// Keep ends the watch on each kind that is not wanted any more.
func (k *Kinds) Keep(wanted func(schema.GroupVersionResource) bool) {
	for resource, watch := range k.watches {
		if !wanted(resource) {
			watch.stop()
			delete(k.watches, resource)
		}
	}
}

// Version returns the resourceVersion of an object in the cache, or "" if that has none.
func (k *Kinds) Version(resource schema.GroupVersionResource, namespace, name string) string {
	if watch, followed := k.watches[resource]; followed {
		if object := watch.Get(namespace, name); object != nil {
			return object.ResourceVersion
		}
	}
	return ""
}
