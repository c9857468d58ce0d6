package main

import (
	"context"
	"log"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// sweeper is a namespace controller with no delays.
type sweeper struct {
	namespaces corev1client.NamespaceInterface
	discovery  discovery.DiscoveryInterface
	client     dynamic.Interface
}

func sweepNamespaces(ctx context.Context, config *rest.Config) error {
	config.ContentType = "application/json"
	s := sweeper{corev1client.NewForConfigOrDie(config).Namespaces(), discovery.NewDiscoveryClientForConfigOrDie(config), dynamic.NewForConfigOrDie(config)}
	if _, err := s.discovery.ServerPreferredNamespacedResources(); err != nil {
		return err
	}
	var begun sync.Map
	return follow(ctx, s.client, namespaces, func(e event) bool {
		if _, busy := begun.Load(e.GetUID()); !busy && e.GetDeletionTimestamp() != nil {
			begun.Store(e.GetUID(), true)
			go func() {
				for done, err := false, error(nil); !done && ctx.Err() == nil; {
					if done, err = s.pass(ctx, e.GetName()); err != nil {
						log.Print(err)
						done = client.IgnoreNotFound(err) == nil
					}
				}
			}()
		}
		return false
	})
}

// pass finalizes the namespace, or else says what holds it and waits for that to change.
func (s sweeper) pass(ctx context.Context, name string) (done bool, err error) {
	lists, undiscovered := s.discovery.ServerPreferredNamespacedResources()
	deletable, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "deletecollection"}}, lists))
	if err != nil {
		return false, err
	}
	order := []schema.GroupVersionResource{pods}
	for resource := range deletable {
		order = append(order, resource)
	}
	var holder dynamic.ResourceInterface
	var holderVersion string
	for _, resource := range order {
		api := s.client.Resource(resource).Namespace(name)
		left, err := api.List(ctx, metav1.ListOptions{})
		if err == nil && len(left.Items) > 0 {
			if err = api.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}); err == nil {
				left, err = api.List(ctx, metav1.ListOptions{})
			}
		}
		if client.IgnoreNotFound(err) != nil {
			return false, err
		}
		if err == nil && len(left.Items) > 0 {
			if holder, holderVersion = api, left.GetResourceVersion(); resource == pods {
				break
			}
		}
	}
	namespace, err := s.namespaces.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return false, err
	}
	if holder == nil && undiscovered == nil {
		namespace.Spec.Finalizers = slices.DeleteFunc(namespace.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f == corev1.FinalizerKubernetes })
		_, err = s.namespaces.Finalize(ctx, namespace, metav1.UpdateOptions{})
		return err == nil, err
	}
	reasons := []corev1.NamespaceConditionType{corev1.NamespaceContentRemaining, corev1.NamespaceFinalizersRemaining}
	if holder == nil {
		reasons = []corev1.NamespaceConditionType{corev1.NamespaceDeletionDiscoveryFailure}
	}
	namespace.Status.Conditions = nil
	for _, reason := range reasons {
		namespace.Status.Conditions = append(namespace.Status.Conditions, corev1.NamespaceCondition{Type: reason, Status: corev1.ConditionTrue})
	}
	if _, err := s.namespaces.UpdateStatus(ctx, namespace, metav1.UpdateOptions{}); err != nil {
		return false, err
	}
	return false, awaitRemoval(ctx, holder, holderVersion)
}

// awaitRemoval waits for an object to go, or with none to watch for discovery to have its chance.
func awaitRemoval(ctx context.Context, api dynamic.ResourceInterface, from string) error {
	if api == nil {
		<-time.After(400 * time.Millisecond)
		return nil
	}
	watcher, err := api.Watch(ctx, metav1.ListOptions{ResourceVersion: from})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for seen := range watcher.ResultChan() {
		if seen.Type == watch.Deleted {
			break
		}
	}
	return nil
}
