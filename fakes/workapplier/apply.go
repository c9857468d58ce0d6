package workapplier

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	"github.com/fleetproof/fleetproof/internal/drift"
)

const (
	fieldManager          = "work-api-agent"
	hashAnnotation        = "kubernetes-fleet.io/spec-hash"
	lastAppliedAnnotation = "kubernetes-fleet.io/last-applied-configuration"
)

// encode cannot fail on what was decoded from JSON.
func encode(object *unstructured.Unstructured) []byte {
	text, _ := json.Marshal(object.Object)
	return text
}

func hashOf(manifest *unstructured.Unstructured) string {
	return fmt.Sprintf("%x", sha256.Sum256(encode(manifest)))
}

// desired keeps the last manifest under either type of apply, so that a field can still be removed after a change of type.
func desired(manifest *unstructured.Unstructured) *unstructured.Unstructured {
	object, annotations := manifest.DeepCopy(), map[string]string{}
	maps.Copy(annotations, manifest.GetAnnotations())
	annotations[hashAnnotation], annotations[lastAppliedAnnotation] = hashOf(manifest), string(encode(manifest))
	object.SetAnnotations(annotations)
	return object
}

func (p *pass) apply(ctx context.Context, it *item) error {
	if it.live != nil && it.live.GetAnnotations()[hashAnnotation] == hashOf(it.manifest) && len(drift.Between(it.manifest.Object, it.live.Object, false)) == 0 {
		return nil
	}
	applied, err := p.write(ctx, it)
	status, _ := err.(apierrors.APIStatus)
	switch {
	case err == nil:
		it.live = applied
	case apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict), apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err),
		apierrors.IsNotFound(err) && it.live == nil:
		// The API server's own message may quote a Secret's value.
		it.fault, it.message = "ManifestApplyFailed", "The member refused the object: "+string(status.Status().Reason)
	default:
		return err
	}
	return nil
}

// write names the version that was looked at, so it never lands on a drift or an owner that came since.
func (p *pass) write(ctx context.Context, it *item) (*unstructured.Unstructured, error) {
	api, object := p.api(keyOf(it.id)), desired(it.manifest)
	if it.live == nil {
		object.SetOwnerReferences([]metav1.OwnerReference{p.owner()})
		return api.Create(ctx, object, metav1.CreateOptions{FieldManager: fieldManager})
	}
	if p.strategy.Type != workv1beta1.ServerSideApply {
		current := it.live.DeepCopy()
		object.SetResourceVersion(current.GetResourceVersion())
		current.SetResourceVersion("")
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(current.GetAnnotations()[lastAppliedAnnotation]), encode(object), encode(current))
		if err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
		return api.Patch(ctx, it.id.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	}
	// What our own creates and patches set would otherwise belong to another manager, and never be removed.
	live := it.live
	upgrade, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(fieldManager), fieldManager)
	if err == nil && upgrade != nil {
		live, err = api.Patch(ctx, it.id.Name, types.JSONPatchType, upgrade, metav1.PatchOptions{FieldManager: fieldManager})
	}
	if err != nil {
		return nil, err
	}
	object.SetResourceVersion(live.GetResourceVersion())
	object.SetOwnerReferences(live.GetOwnerReferences())
	config := p.strategy.ServerSideApplyConfig
	return api.Apply(ctx, it.id.Name, object, metav1.ApplyOptions{FieldManager: fieldManager, Force: config != nil && config.Force})
}
