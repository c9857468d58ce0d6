package issuer

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// cleanUp withdraws the claims of a policy that is being deleted, and lets it go once they have gone.
func (i *issuer) cleanUp(ctx context.Context, key policyKey, policy client.Object, own []*placementv1alpha1.ClusterClaim) error {
	if i.NoCleanup {
		return nil
	}
	if len(own) == 0 {
		_, err := i.release(ctx, key, policy)
		return client.IgnoreNotFound(err)
	}
	for _, claim := range own {
		if claim.DeletionTimestamp == nil {
			if err := loop.Delete(ctx, i.client, claim); err != nil {
				return err
			}
		}
	}
	return nil
}

// release drops the finalizer if the API server, not just the cache, shows no claim.
func (i *issuer) release(ctx context.Context, key policyKey, policy client.Object) (client.Object, error) {
	if !controllerutil.ContainsFinalizer(policy, Finalizer) {
		return policy, nil
	}
	if none, err := i.confirm(ctx, func(all []*placementv1alpha1.ClusterClaim) bool { return len(claimsOf(key, all)) == 0 }); !none {
		return policy, err
	}
	return loop.Patch(ctx, i.client, policy, func(policy client.Object) { controllerutil.RemoveFinalizer(policy, Finalizer) })
}

// sweepOrphans withdraws claims issued here whose policy went without the finalizer's protection.
// A claim that someone else made for no policy is theirs to manage.
func (i *issuer) sweepOrphans(ctx context.Context, key policyKey, own []*placementv1alpha1.ClusterClaim) error {
	for _, claim := range own {
		if i.NoCleanup || !issuedHere(claim) || claim.DeletionTimestamp != nil {
			continue
		}
		if err := i.client.Get(ctx, client.ObjectKey(key), key.emptyPolicy()); !apierrors.IsNotFound(err) {
			return err
		}
		if err := loop.Delete(ctx, i.client, claim); err != nil {
			return err
		}
	}
	return nil
}
