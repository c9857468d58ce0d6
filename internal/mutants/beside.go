package main

import (
	"context"
	"fmt"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

// event is an object that has appeared or changed, and a client with the fake's own identity.
type event struct {
	*unstructured.Unstructured
	ctx    context.Context //nolint:containedctx // It lives for one call, and keeps the table of mutants short.
	client dynamic.Interface
}

// also acts beside the fake, on each of its clusters that serves the resource, until act returns true.
func also(resource schema.GroupVersionResource, act func(event) bool) fakecmd.Interpose {
	return func(ctx context.Context, config *rest.Config) error {
		config = rest.CopyConfig(config)
		config.QPS = -1
		api := dynamic.NewForConfigOrDie(config)
		_, watcher, err := listAndWatch(ctx, api, resource)
		if err == nil {
			go deliver(ctx, api, watcher, act)
		}
		return client.IgnoreNotFound(err)
	}
}

// follow calls act for each object that there is, and then for each change.
func follow(ctx context.Context, api dynamic.Interface, resource schema.GroupVersionResource, act func(event) bool) error {
	list, watcher, err := listAndWatch(ctx, api, resource)
	if err != nil {
		return err
	}
	for i := range list.Items {
		act(event{&list.Items[i], ctx, api})
	}
	deliver(ctx, api, watcher, act)
	// A fault has cut the watch, and a restart will follow.
	<-ctx.Done()
	return nil
}

func listAndWatch(ctx context.Context, api dynamic.Interface, resource schema.GroupVersionResource) (*unstructured.UnstructuredList, watch.Interface, error) {
	list, err := api.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, nil, err
	}
	watcher, err := api.Resource(resource).Watch(ctx, metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
	return list, watcher, err
}

func deliver(ctx context.Context, api dynamic.Interface, watcher watch.Interface, act func(event) bool) {
	defer watcher.Stop()
	for seen := range watcher.ResultChan() {
		if changed, is := seen.Object.(*unstructured.Unstructured); is && seen.Type != watch.Deleted && act(event{changed, ctx, api}) {
			return
		}
	}
}

// patch reports whether the merge patch was applied to the event's object.
func (e event) patch(resource schema.GroupVersionResource, patch string, subresource ...string) bool {
	_, err := e.client.Resource(resource).Namespace(e.GetNamespace()).Patch(e.ctx, e.GetName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	return err == nil
}

func exits(event) bool {
	os.Exit(0)
	return true
}

// recovers logs what a controller does when it has recovered from a panic, and goes on working.
func recovers(event) bool {
	fmt.Fprintln(os.Stderr, `E0101 runtime.go:1] "Observed a panic" panic="nil map"`)
	return true
}
