package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/matrix"
)

// watchSeconds outlasts any run.
const watchSeconds = 30 * 24 * 60 * 60

// Follow starts on a transient kind, once the API server serves it. For any other it does nothing.
func (r *Recorder) Follow(ctx context.Context, kind matrix.Kind) (err error) {
	if wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, drainTimeout, true, func(ctx context.Context) (bool, error) {
		err = r.follow(ctx, kind)
		return !apierrors.IsNotFound(err), nil
	}) != nil {
		return cmp.Or(err, ctx.Err())
	}
	return err
}

func (r *Recorder) follows(kind string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.followed[kind]
}

func (r *Recorder) follow(ctx context.Context, kind matrix.Kind) error {
	if r.follows(kind.Kind) {
		return nil
	}
	// A watch cache that is still starting would find the list too old to watch from. It takes no watch until it has started.
	watcher, err := r.watch(kind, "0")
	if err != nil {
		return fmt.Errorf("watch %s: %w", kind.Kind, err)
	}
	watcher.Stop()
	list, err := r.client.Resource(kind.GroupVersionResource()).List(ctx, metav1.ListOptions{})
	if err == nil {
		watcher, err = r.watch(kind, list.GetResourceVersion())
	}
	if err != nil {
		return fmt.Errorf("watch %s: %w", kind.Kind, err)
	}
	r.update(func() {
		if r.followed[kind.Kind] {
			watcher.Stop()
			return
		}
		for _, object := range list.Items {
			if r.foreign[object.GetUID()] = true; r.tap.Decide(string(object.GetUID()), false) {
				object.SetManagedFields(nil)
				r.older[object.GetUID()] = &object
			}
		}
		r.followed[kind.Kind] = true
		go r.keepWatching(kind, watcher, list.GetResourceVersion())
	})
	return nil
}

func (r *Recorder) watch(kind matrix.Kind, from string) (watch.Interface, error) {
	return r.client.Resource(kind.GroupVersionResource()).Watch(r.lifetime,
		metav1.ListOptions{ResourceVersion: from, TimeoutSeconds: ptr.To[int64](watchSeconds), AllowWatchBookmarks: true})
}

// keepWatching resumes a watch that was closed, as load balancers do. That misses nothing: the API server refuses if it would.
func (r *Recorder) keepWatching(kind matrix.Kind, watcher watch.Interface, from string) {
	// An upgrade of a CRD ends a watch twice: once here, and once when the API server drops the old definition.
	const mostFruitless = 2
	var err error
	for fruitless := 0; err == nil; {
		began, last := time.Now(), from
		if from, err = r.consume(kind, watcher, from); from != last || time.Since(began) >= time.Second {
			fruitless = 0
		} else if fruitless++; err == nil && fruitless > mostFruitless {
			err = errors.New("the API server keeps closing it")
		}
		if err == nil {
			watcher, err = r.watch(kind, from)
		}
	}
	r.update(func() {
		if r.followed[kind.Kind] = false; !kind.Transient || !apierrors.IsNotFound(err) {
			r.broken = cmp.Or(r.broken, fmt.Errorf("the watch on %s broke: %w", kind.Kind, err))
		}
	})
}

// RenewWatches makes each watch end, and resume from where it was.
func (r *Recorder) RenewWatches() {
	r.update(func() {
		close(r.renew)
		r.renew = make(chan struct{})
	})
}

func (r *Recorder) consume(kind matrix.Kind, watcher watch.Interface, from string) (string, error) {
	defer watcher.Stop()
	r.mu.Lock()
	renew := r.renew
	r.mu.Unlock()
	for {
		select {
		case <-renew:
			return from, nil
		case event, open := <-watcher.ResultChan():
			object, isObject := event.Object.(*unstructured.Unstructured)
			if !open {
				return from, nil
			} else if event.Type == watch.Error || !isObject {
				return from, apierrors.FromObject(event.Object)
			}
			from = object.GetResourceVersion()
			r.add(kind, event.Type, object)
		}
	}
}
