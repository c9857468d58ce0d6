package testbed

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
)

// Object is one that the run has made, with its place in the API.
type Object struct {
	*unstructured.Unstructured
	Resource schema.GroupVersionResource
	// Unlisted is true if the contract does not list its kind, so that it has no history.
	Unlisted bool
}

// unlisted remembers what actors have created of kinds that the contract does not list.
type unlisted struct {
	mu       sync.Mutex
	requests []record.Request
	// leases are those that processes created, and have released by now.
	leases []*unstructured.Unstructured
}

// noteCreated takes in a write. Events and leases do not come here.
func (k *Cluster) noteCreated(request record.Request) {
	if request.Status == http.StatusCreated && request.Unlisted() != "" && request.Subresource == "" && request.UID != "" {
		k.unlisted.mu.Lock()
		defer k.unlisted.mu.Unlock()
		k.unlisted.requests = append(k.unlisted.requests, request)
	}
}

// Objects returns the run's that exist: first those of the contract's kinds, in its order, and then
// those of other kinds that were created since a given time or that lie in one of the run's namespaces.
func (k *Cluster) Objects(ctx context.Context, since time.Time) (objects []Object, err error) {
	namespaces := map[string]bool{}
	for _, object := range k.Recorder.Live() {
		objects = append(objects, Object{object, k.Contract.KindOf(object.Object).GroupVersionResource(), false})
		namespaces[object.GetName()] = namespaces[object.GetName()] || object.GetKind() == "Namespace"
	}
	k.unlisted.mu.Lock()
	requests := slices.Clone(k.unlisted.requests)
	k.unlisted.mu.Unlock()
	gone := map[string]bool{}
	for _, request := range requests {
		if request.Started.Before(since) && !namespaces[request.Namespace] {
			continue
		}
		object, err := k.Cleaner.Resource(request.Resource).Namespace(request.Namespace).Get(ctx, request.Name, metav1.GetOptions{})
		if gone[request.UID] = apierrors.IsNotFound(err) || (err == nil && string(object.GetUID()) != request.UID); gone[request.UID] {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("look for %s %s: %w", request.Resource.Resource, request.Name, err)
		}
		objects = append(objects, Object{object, request.Resource, true})
	}
	k.unlisted.mu.Lock()
	defer k.unlisted.mu.Unlock()
	k.unlisted.requests = slices.DeleteFunc(k.unlisted.requests, func(request record.Request) bool { return gone[request.UID] })
	return objects, nil
}

// HasKubeletFor reports whether a Pod's node exists. If not, nothing will confirm that the Pod has stopped.
func (k *Cluster) HasKubeletFor(ctx context.Context, pod *unstructured.Unstructured) bool {
	node, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName")
	if !k.HasControllers || node == "" {
		return false
	}
	_, err := k.Cleaner.Resource(corev1.SchemeGroupVersion.WithResource("nodes")).Get(ctx, node, metav1.GetOptions{})
	return !apierrors.IsNotFound(err)
}

// Join gives an actor access to the cluster, and keeps track of what it creates.
func (k *Cluster) Join(name string) *tap.Actor {
	actor := k.Tap.Join(name)
	actor.Wrote = k.noteCreated
	return actor
}

// removeStartupObjects deletes what the subject made of other kinds as it started, and its leases, once it has stopped.
func (k *Cluster) removeStartupObjects() error {
	objects, err := k.Objects(context.Background(), time.Time{})
	for _, object := range objects {
		if object.Unlisted {
			k.setup.Made = append(k.setup.Made, object.Unstructured)
		}
	}
	k.unlisted.mu.Lock()
	defer k.unlisted.mu.Unlock()
	k.setup.Made = append(k.setup.Made, k.unlisted.leases...)
	return err
}
