package teardown

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

// remove takes an object one step nearer to being gone. For a namespace, occupied says whether anything is left in it.
func remove(ctx context.Context, cluster *testbed.Cluster, object testbed.Object, protected func(types.UID, string) bool, occupied bool) error {
	api := cluster.Cleaner.Resource(object.Resource).Namespace(object.GetNamespace())
	if object.GetDeletionTimestamp() == nil {
		return api.Delete(ctx, object.GetName(), deleteOptions(object.GetUID()))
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
			_, err = cluster.Cleaner.Resource(namespaces).Create(ctx, home, metav1.CreateOptions{})
			return client.IgnoreAlreadyExists(err)
		}
		return err
	}
	switch {
	case len(kept) > 0 || object.GetAPIVersion() != "v1":
	case object.GetKind() == "Namespace":
		return finalize(ctx, cluster, object.Unstructured, occupied)
	case object.GetKind() == "Pod" && !cluster.HasKubeletFor(ctx, object.Unstructured):
		options := deleteOptions(object.GetUID())
		options.GracePeriodSeconds = new(int64)
		return api.Delete(ctx, object.GetName(), options)
	}
	return nil
}

// deleteOptions name the very object, and a policy that needs no garbage collector. A Job's default would.
func deleteOptions(uid types.UID) metav1.DeleteOptions {
	return metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &uid}, PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)}
}

// finalize does the namespace controller's job, without its five-second delay: the tap has seen all that was put inside.
// On a cluster with a controller of its own, which puts things there too, it waits for that.
func finalize(ctx context.Context, cluster *testbed.Cluster, namespace *unstructured.Unstructured, occupied bool) error {
	finalizers, _, _ := unstructured.NestedStringSlice(namespace.Object, "spec", "finalizers")
	if occupied || (cluster.HasControllers && slices.Contains(finalizers, "kubernetes")) {
		return nil
	}
	namespace = namespace.DeepCopy()
	unstructured.RemoveNestedField(namespace.Object, "spec", "finalizers")
	_, err := cluster.Cleaner.Resource(namespaces).Update(ctx, namespace, metav1.UpdateOptions{}, "finalize")
	return err
}

var namespaces = corev1.SchemeGroupVersion.WithResource("namespaces")
