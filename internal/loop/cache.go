package loop

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Cache is a watched kind. Its objects are shared: copy one before changing it.
type Cache[T client.Object] struct{ store cache.Indexer }

// Watch caches a kind once the loop starts. It calls changed for each event:
// before is nil for a new object, and after is nil for a deleted one.
func Watch[K comparable, T client.Object](l *Loop[K], example T, list client.ObjectList, changed func(before, after T), narrowing ...client.ListOption) Cache[T] {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			page := list.DeepCopyObject().(client.ObjectList)
			return page, l.Client.List(ctx, page, (&client.ListOptions{Raw: &options, Limit: options.Limit, Continue: options.Continue}).ApplyOptions(narrowing))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return l.Client.Watch(ctx, list, (&client.ListOptions{Raw: &options}).ApplyOptions(narrowing))
		},
	}
	added := newInformer(source, example, changed)
	l.informers = append(l.informers, added)
	return Cache[T]{added.GetIndexer()}
}

type informer struct {
	cache.SharedIndexInformer
	synced func() bool
}

func newInformer[T client.Object](source *cache.ListWatch, example T, changed func(before, after T)) informer {
	shared := cache.NewSharedIndexInformer(plainListWatch{source}, example, 0, cache.Indexers{})
	var none T
	// Adding a handler fails only on an informer that has stopped.
	handler, _ := shared.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { changed(none, object.(T)) },
		UpdateFunc: func(before, after any) { changed(before.(T), after.(T)) },
		DeleteFunc: func(object any) {
			if tombstone, missed := object.(cache.DeletedFinalStateUnknown); missed {
				object = tombstone.Obj
			}
			changed(object.(T), none)
		},
	})
	return informer{shared, handler.HasSynced}
}

// runInformers returns once they have filled their caches, or with the error of one that cannot. They run until the context ends.
func runInformers(ctx context.Context, running *sync.WaitGroup, informers ...informer) error {
	filling, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for _, informer := range informers {
		_ = informer.SetWatchErrorHandlerWithContext(func(_ context.Context, _ *cache.Reflector, err error) {
			if informer.LastSyncResourceVersion() == "" {
				stop(err)
			}
			logr.FromContextOrDiscard(ctx).Error(err, "watch failed")
		})
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	for _, informer := range informers {
		if wait.PollUntilContextCancel(filling, time.Millisecond, true, func(context.Context) (bool, error) { return informer.synced(), nil }) != nil {
			return fmt.Errorf("fill the cache: %w", context.Cause(filling))
		}
	}
	return nil
}

// plainListWatch turns off streaming lists, which older etcd releases fail.
type plainListWatch struct{ *cache.ListWatch }

func (plainListWatch) IsWatchListSemanticsUnSupported() bool { return true }

// Get returns an object, or nil. The namespace is empty for a cluster-scoped kind.
func (c Cache[T]) Get(namespace, name string) T {
	item, _, _ := c.store.GetByKey(cache.NewObjectName(namespace, name).String())
	object, _ := item.(T)
	return object
}

// List returns every object, in no order.
func (c Cache[T]) List() []T { return typed[T](c.store.List()) }

func typed[T client.Object](items []any) []T {
	objects := make([]T, len(items))
	for i, item := range items {
		objects[i] = item.(T)
	}
	return objects
}
