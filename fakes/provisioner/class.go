package provisioner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// classPoll is how often a claim whose class is missing is looked at again.
const classPoll = time.Minute

// serveClass is the fulfilment layer: it wraps approval, acceptance, a deadline and deprovisioning round the plain answer.
func (p *Provisioner) serveClass(ctx context.Context, claim *placementv1alpha1.ClusterClaim) (time.Duration, error) {
	// Building costs money, so an approval from a stale cache will not do.
	claim = &placementv1alpha1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Name: claim.Name}}
	if err := p.loop.Client.Get(ctx, client.ObjectKeyFromObject(claim), claim); err != nil {
		return 0, err
	}
	class := &placementv1alpha1.ClusterProviderClass{}
	err := p.loop.Client.Get(ctx, client.ObjectKey{Name: claim.Spec.ClusterProviderClassName}, class)
	if client.IgnoreNotFound(err) != nil {
		return 0, err
	}
	classIsMissing, conditions := apierrors.IsNotFound(err), claim.Status.Conditions
	accepted := meta.FindStatusCondition(conditions, placementv1alpha1.ConditionAccepted)
	// All providers share one finalizer, so once the class has gone only this tells whose the claim is.
	ours := class.Spec.ProvisionerName == p.options.Name || (accepted != nil && accepted.Message == p.acceptance())
	approved := meta.IsStatusConditionTrue(conditions, placementv1alpha1.ConditionApproved)
	switch {
	case !ours && classIsMissing:
		return classPoll, nil
	case !ours || p.gated.Load() || p.options.Mode == Ignore:
		return 0, nil
	case claim.DeletionTimestamp != nil || meta.IsStatusConditionTrue(conditions, placementv1alpha1.ConditionExpired) || (!approved && !answered(claim)):
		return 0, p.letGo(ctx, claim)
	case answered(claim):
		return 0, nil
	case classIsMissing:
		return classPoll, nil
	}
	if claim, err = p.accept(ctx, claim); claim == nil || err != nil {
		return 0, err
	}
	return p.provide(ctx, claim, class)
}

func (p *Provisioner) acceptance() string { return "Accepted by " + p.options.Name }

// letGo keeps a cluster that expired as NotMatching: it works, though not for this policy.
func (p *Provisioner) letGo(ctx context.Context, claim *placementv1alpha1.ClusterClaim) error {
	if !controllerutil.ContainsFinalizer(claim, placementv1alpha1.FinalizerFulfiller) {
		return nil
	}
	if expired := meta.FindStatusCondition(claim.Status.Conditions, placementv1alpha1.ConditionExpired); expired == nil || expired.Reason != placementv1alpha1.ReasonNotMatching {
		if err := p.deprovision(ctx, claim); err != nil {
			return err
		}
	}
	_, err := loop.Patch(ctx, p.loop.Client, claim, func(claim *placementv1alpha1.ClusterClaim) {
		controllerutil.RemoveFinalizer(claim, placementv1alpha1.FinalizerFulfiller)
	})
	return err
}

func (p *Provisioner) fleet(ctx context.Context) ([]clusterv1beta1.MemberCluster, error) {
	var list clusterv1beta1.MemberClusterList
	err := p.loop.Client.List(ctx, &list)
	return list.Items, err
}

// accept returns nil while the issuer has yet to weigh some cluster, which may make the claim needless.
func (p *Provisioner) accept(ctx context.Context, claim *placementv1alpha1.ClusterClaim) (*placementv1alpha1.ClusterClaim, error) {
	if marker := claim.Status.LastObservedMostRecentClusterCreationTimestamp; marker != nil && !controllerutil.ContainsFinalizer(claim, placementv1alpha1.FinalizerFulfiller) {
		fleet, err := p.fleet(ctx)
		if err != nil || slices.ContainsFunc(fleet, func(cluster clusterv1beta1.MemberCluster) bool { return marker.Before(&cluster.CreationTimestamp) }) {
			return nil, err
		}
	}
	claim, err := loop.Patch(ctx, p.loop.Client, claim, func(claim *placementv1alpha1.ClusterClaim) {
		controllerutil.AddFinalizer(claim, placementv1alpha1.FinalizerFulfiller)
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, placementv1alpha1.AnnotationClusterName, clusterName(claim))
	})
	if err != nil || meta.IsStatusConditionTrue(claim.Status.Conditions, placementv1alpha1.ConditionAccepted) {
		return claim, err
	}
	return loop.PatchStatus(ctx, p.loop.Client, claim, func(claim *placementv1alpha1.ClusterClaim) {
		meta.SetStatusCondition(&claim.Status.Conditions, metav1.Condition{
			Type: placementv1alpha1.ConditionAccepted, Status: metav1.ConditionTrue, Reason: "Accepted", Message: p.acceptance(), ObservedGeneration: claim.Generation,
		})
	})
}

func (p *Provisioner) provide(ctx context.Context, claim *placementv1alpha1.ClusterClaim, class *placementv1alpha1.ClusterProviderClass) (time.Duration, error) {
	fleet, err := p.fleet(ctx)
	if err != nil {
		return 0, err
	}
	gate := selection.Gate{Timeout: selection.DefaultTimeout, Now: time.Now()}
	if i := slices.IndexFunc(fleet, func(cluster clusterv1beta1.MemberCluster) bool {
		return cluster.Labels[placementv1alpha1.LabelClaimName] == claimLabel(claim) && !serves(&cluster, claim) && cluster.DeletionTimestamp == nil && !gate.Admits(&cluster)
	}); i >= 0 {
		return 0, p.fail(ctx, claim, fmt.Sprintf("Cluster %s was built for an earlier claim of this name, and needs repair, not a replacement", fleet[i].Name))
	}
	err = p.fulfil(ctx, claim, class.Spec.Parameters)
	accepted := meta.FindStatusCondition(claim.Status.Conditions, placementv1alpha1.ConditionAccepted)
	// A conflict says only that the claim has changed, and the next pass may find its cluster ready.
	if err != nil && !apierrors.IsConflict(err) && time.Since(accepted.LastTransitionTime.Time) > selection.DeadlinesOf(class).Provision {
		return 0, p.fail(ctx, claim, "The time for provisioning has run out")
	}
	return pending(err)
}

// pending turns a cluster that is on its way into a later look.
func pending(err error) (time.Duration, error) {
	const poll = 200 * time.Millisecond
	if errors.Is(err, ErrPending) {
		return poll, nil
	}
	return 0, err
}
