package workapplier

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

func (p *pass) owner() metav1.OwnerReference {
	return metav1.OwnerReference{
		APIVersion: workv1beta1.GroupVersion.String(), Kind: workv1beta1.KindAppliedWork, Name: p.record.Name, UID: p.record.UID, BlockOwnerDeletion: ptr.To(true),
	}
}

func (p *pass) isOwn(owner metav1.OwnerReference) bool { return owner.UID == p.record.UID }

func (p *pass) owns(live *unstructured.Unstructured) bool {
	return live != nil && slices.ContainsFunc(live.GetOwnerReferences(), p.isOwn)
}

func (p *pass) takeOver(ctx context.Context, it *item) (err error) {
	owners := it.live.GetOwnerReferences()
	switch {
	case p.strategy.WhenToTakeOver == workv1beta1.Never:
		it.fault, it.message = "NotTakenOver", "The object exists, and is never to be taken over"
	case slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.Kind == workv1beta1.KindAppliedWork }):
		it.fault, it.message = "FailedToTakeOver", "Another Work owns the object"
	case len(owners) > 0 && !p.strategy.AllowCoOwnership:
		it.fault, it.message = "FailedToTakeOver", "The object has another owner, and co-ownership is off"
	case p.strategy.WhenToTakeOver == workv1beta1.IfNoDiff && len(p.differences(it)) > 0:
		it.fault, it.message, it.diffs = "FailedToTakeOver", "The object differs from its manifest", p.differences(it)
	default:
		it.live, err = p.setOwners(ctx, keyOf(it.id), it.live, append(owners, p.owner()))
	}
	return err
}

// setOwners names the version that the decision was made on.
func (p *pass) setOwners(ctx context.Context, key objectKey, live *unstructured.Unstructured, owners []metav1.OwnerReference) (*unstructured.Unstructured, error) {
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: live.GetResourceVersion(), OwnerReferences: owners}})
	if err != nil {
		return nil, err
	}
	return p.api(key).Patch(ctx, key.name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
}
