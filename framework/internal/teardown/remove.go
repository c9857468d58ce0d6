package teardown

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

// remove takes an object one step nearer to being gone.
func remove(ctx context.Context, cluster *testbed.Cluster, object *unstructured.Unstructured, protected func(types.UID, string) bool, inside contents) error {
	api := cluster.API(cluster.Cleaner, object.GetKind(), object.GetNamespace())
	if object.GetDeletionTimestamp() == nil {
		return api.Delete(ctx, object.GetName(), *metav1.NewPreconditionDeleteOptions(string(object.GetUID())))
	}
	kept := slices.DeleteFunc(object.GetFinalizers(), func(finalizer string) bool { return !protected(object.GetUID(), finalizer) })
	if len(kept) < len(object.GetFinalizers()) {
		patch, err := json.Marshal(matrix.Object{"metadata": matrix.Object{"resourceVersion": object.GetResourceVersion(), "finalizers": kept}})
		if err == nil {
			_, err = api.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
		}
		if status := (&apierrors.StatusError{}); errors.As(err, &status) && apierrors.IsNotFound(err) && status.ErrStatus.Details.Kind == "namespaces" {
			// Its namespace was let go too soon, and only in one can the object be written.
			home := contract.Complete(cluster.Contract, matrix.Object{"apiVersion": "v1", "kind": "Namespace", "metadata": matrix.Object{"name": object.GetNamespace()}})
			_, err = cluster.API(cluster.Cleaner, "Namespace", "").Create(ctx, home, metav1.CreateOptions{})
			return client.IgnoreAlreadyExists(err)
		}
		return err
	}
	if object.GetKind() == "Namespace" && len(kept) == 0 {
		return finalize(ctx, cluster, object, inside)
	}
	return nil
}

// contents is what a namespace holds.
type contents struct {
	// recorded is true while it has an object of the contract's kinds.
	recorded bool
	// others holds the requests that created objects of any other kind.
	others []record.Request
}

func contentsOf(live []*unstructured.Unstructured, requests []record.Request) map[string]contents {
	all := map[string]contents{}
	for _, object := range live {
		all[object.GetNamespace()] = contents{recorded: true}
	}
	for _, request := range requests {
		if inside := all[request.Namespace]; request.Status == http.StatusCreated && request.Applied() && request.Kind == "" && request.Subresource == "" {
			all[request.Namespace] = contents{inside.recorded, append(inside.others, request)}
		}
	}
	return all
}

// finalize does the namespace controller's job, without its five-second delay: the tap has seen all that was put inside.
// On a cluster with a controller of its own, which puts things there too, it waits for that.
func finalize(ctx context.Context, cluster *testbed.Cluster, namespace *unstructured.Unstructured, inside contents) error {
	finalizers, _, _ := unstructured.NestedStringSlice(namespace.Object, "spec", "finalizers")
	if inside.recorded || (cluster.HasControllers && slices.Contains(finalizers, "kubernetes")) {
		return nil
	}
	for _, request := range inside.others {
		err := cluster.Cleaner.Resource(request.Resource).Namespace(request.Namespace).Delete(ctx, request.Name, metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	namespace = namespace.DeepCopy()
	unstructured.RemoveNestedField(namespace.Object, "spec", "finalizers")
	_, err := cluster.API(cluster.Cleaner, "Namespace", "").Update(ctx, namespace, metav1.UpdateOptions{}, "finalize")
	return err
}
