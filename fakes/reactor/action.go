package reactor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Action is one write. It is skipped if the object is already that way, so a rule may return it on every call.
type Action struct {
	// Create is a whole object. The other fields are not used with it.
	Create Object
	// Target is what the rest is aimed at. Nil means the rule's own object.
	Target *Target
	// Merge is a JSON merge patch, and Status one for the status. Conditions each take the place of the one of their type.
	Merge, Status Object
	Conditions    []Object
	// Delete removes the object with no grace period, as a kubelet does once a Pod has stopped.
	Delete bool
}

// Target names an object.
type Target struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

func (a Action) apply(ctx context.Context, c client.Client, object *unstructured.Unstructured) (changed bool, err error) {
	if a.Create != nil {
		created := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(a.Create)}
		if err := c.Get(ctx, client.ObjectKeyFromObject(created), created.DeepCopy()); !apierrors.IsNotFound(err) {
			return false, err
		}
		err := c.Create(ctx, created, client.FieldValidation(metav1.FieldValidationStrict))
		if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return false, nil
		}
		return err == nil, client.IgnoreAlreadyExists(err)
	}
	if object = object.DeepCopy(); a.Target != nil {
		object = &unstructured.Unstructured{}
		object.SetGroupVersionKind(a.Target.Kind)
		if err := c.Get(ctx, client.ObjectKey{Namespace: a.Target.Namespace, Name: a.Target.Name}, object); err != nil {
			return false, client.IgnoreNotFound(err)
		}
	}
	if !a.Delete {
		return a.patch(ctx, c, object)
	}
	if object.GetDeletionTimestamp() != nil && ptr.Deref(object.GetDeletionGracePeriodSeconds(), 0) == 0 {
		return false, nil
	}
	// The rule has seen this version, and may not want a later one deleted.
	seen := client.Preconditions{UID: ptr.To(object.GetUID()), ResourceVersion: ptr.To(object.GetResourceVersion())}
	return true, client.IgnoreNotFound(c.Delete(ctx, object, seen, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

func (a Action) patch(ctx context.Context, c client.Client, object *unstructured.Unstructured) (changed bool, err error) {
	body := a.Merge
	if body == nil {
		status := maps.Clone(a.Status)
		if status == nil {
			status = Object{}
		}
		if body = (Object{"status": status}); a.Conditions != nil {
			status["conditions"] = withConditions(object, a.Conditions)
		}
	}
	before, beforeErr := json.Marshal(object.Object)
	patch, err := json.Marshal(body)
	if err = errors.Join(beforeErr, err); err != nil {
		return false, err
	}
	if after, err := jsonpatch.MergePatch(before, patch); err != nil || jsonpatch.Equal(before, after) {
		return false, err
	}
	// Naming the version keeps a lagging cache from undoing another's write.
	version := object.GetResourceVersion()
	if patch, err = jsonpatch.MergeMergePatches(patch, fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q}}`, version)); err != nil {
		return false, err
	}
	strict := client.FieldValidation(metav1.FieldValidationStrict)
	if a.Merge != nil {
		err = c.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch), strict)
	} else {
		err = c.Status().Patch(ctx, object, client.RawPatch(types.MergePatchType, patch), strict)
	}
	return err != nil || object.GetResourceVersion() != version, client.IgnoreNotFound(err)
}

// withConditions keeps the time of a condition whose status stays, so that setting it again changes nothing.
func withConditions(object *unstructured.Unstructured, changed []Object) []any {
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, given := range changed {
		condition := Object{"message": "", "lastTransitionTime": time.Now().UTC().Format(time.RFC3339)}
		i := slices.IndexFunc(conditions, func(other any) bool { fields, _ := other.(Object); return fields["type"] == given["type"] })
		if i < 0 {
			i, conditions = len(conditions), append(conditions, nil)
		} else if old := conditions[i].(Object); old["status"] == given["status"] {
			condition = old
		}
		maps.Copy(condition, given)
		conditions[i] = condition
	}
	return conditions
}
