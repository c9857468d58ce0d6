package issuer

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/fakes/internal/claims"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// layer is what the fulfilment layer means for one policy. It is in play once the policy names a class, or any class exists.
type layer struct {
	inPlay bool
	// class is nil when none resolves, and unresolved then says why.
	class      *placementv1alpha1.ClusterProviderClass
	unresolved error
	// limit is how many claims the policy may have.
	limit int
}

// watchClasses does nothing on a cluster that does not serve them.
func (i *issuer) watchClasses(ctx context.Context) error {
	i.classes = func() []*placementv1alpha1.ClusterProviderClass { return nil }
	err := i.client.List(ctx, &placementv1alpha1.ClusterProviderClassList{}, client.Limit(1))
	if err == nil {
		i.classes = loop.Watch(i.loop, &placementv1alpha1.ClusterProviderClass{}, &placementv1alpha1.ClusterProviderClassList{},
			func(_, _ *placementv1alpha1.ClusterProviderClass) { i.enqueueAll() }).List
		i.servesClasses = true
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// layerFor asks the API server before it concludes that there is no class, since a claim without one would escape approval.
func (i *issuer) layerFor(ctx context.Context, spec *placementv1alpha1.PolicySpec) (layer, error) {
	var classes []*placementv1alpha1.ClusterProviderClass
	if i.servesClasses {
		var list placementv1alpha1.ClusterProviderClassList
		if err := i.client.List(ctx, &list); err != nil {
			return layer{}, err
		}
		for n := range list.Items {
			classes = append(classes, &list.Items[n])
		}
	}
	if spec.ClusterProviderClassName == "" && len(classes) == 0 {
		return layer{limit: i.ClaimsPerPolicy}, nil
	}
	l := layer{inPlay: true, limit: min(int(ptr.Deref(spec.MaxConcurrentClusterClaims, 1)), i.ClaimsPerFleet)}
	l.class, l.unresolved = selection.ResolveClass(spec.ClusterProviderClassName, classes)
	return l, nil
}

func (l layer) className() string {
	if l.class == nil {
		return ""
	}
	return l.class.Name
}

func (l layer) admits(terms []placementv1alpha1.Term) bool {
	return !l.inPlay || (l.class != nil && selection.Admits(l.class, terms))
}

// displaces reports whether the policy has come to another class than a claim's.
func (l layer) displaces(claim *placementv1alpha1.ClusterClaim) bool {
	return l.class != nil && claim.Spec.ClusterProviderClassName != l.class.Name
}

// ending returns the condition that has made a claim terminal, or nil.
func ending(claim *placementv1alpha1.ClusterClaim) *metav1.Condition {
	for _, terminal := range []metav1.Condition{
		{Type: placementv1alpha1.ConditionExpired, Status: metav1.ConditionTrue},
		{Type: placementv1alpha1.ConditionCompleted, Status: metav1.ConditionFalse, Reason: placementv1alpha1.ReasonFailed},
		{Type: placementv1alpha1.ConditionApproved, Status: metav1.ConditionFalse, Reason: placementv1alpha1.ReasonDenied},
	} {
		found := meta.FindStatusCondition(claim.Status.Conditions, terminal.Type)
		if claim.Spec.ClusterProviderClassName != "" && found != nil && found.Status == terminal.Status && (terminal.Reason == "" || terminal.Reason == found.Reason) {
			return found
		}
	}
	return nil
}

// occupies reports whether a claim counts towards the fleet's limit, and if time alone will end that, how soon.
// One whose provider has overrun its deadline does not, so that a dead provider blocks no other policy.
func (i *issuer) occupies(claim *placementv1alpha1.ClusterClaim) (bool, time.Duration) {
	if claim.Spec.ClusterProviderClassName == "" {
		return true, 0
	}
	class, _ := selection.ResolveClass(claim.Spec.ClusterProviderClassName, i.classes())
	conditions := claim.Status.Conditions
	// A class that the cache lacks may be a new one that approves by itself.
	approved := meta.IsStatusConditionTrue(conditions, placementv1alpha1.ConditionApproved) || class == nil || class.Spec.Approval == placementv1alpha1.ApprovalAutomatic
	if claim.DeletionTimestamp != nil || ending(claim) != nil || !approved {
		return false, 0
	}
	accepted := meta.FindStatusCondition(conditions, placementv1alpha1.ConditionAccepted)
	if class == nil || accepted == nil || meta.IsStatusConditionTrue(conditions, placementv1alpha1.ConditionCompleted) {
		return true, 0
	}
	left := time.Until(accepted.LastTransitionTime.Add(selection.DeadlinesOf(class).Provision))
	return left > 0, left
}

// advance approves, expires or retries a claim. It returns how long until one of those is due, or zero.
func (i *issuer) advance(ctx context.Context, l layer, claim *placementv1alpha1.ClusterClaim, view claims.View) (time.Duration, error) {
	if l.class == nil || !l.admits(claim.Spec.ClusterSelectorTerms) {
		return 0, nil
	}
	deadlines, conditions := selection.DeadlinesOf(l.class), claim.Status.Conditions
	approved, completed := meta.FindStatusCondition(conditions, placementv1alpha1.ConditionApproved), meta.FindStatusCondition(conditions, placementv1alpha1.ConditionCompleted)
	after := func(since *metav1.Condition, duration time.Duration, act func() error) (time.Duration, error) {
		if left := time.Until(since.LastTransitionTime.Add(duration)); left > 0 {
			return left, nil
		}
		return 0, act()
	}
	set := func(conditionType, reason string) error {
		_, err := loop.PatchStatus(ctx, i.client, claim, func(claim *placementv1alpha1.ClusterClaim) {
			meta.SetStatusCondition(&claim.Status.Conditions, metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, ObservedGeneration: claim.Generation})
		})
		return err
	}
	switch end := ending(claim); {
	case end != nil && l.class.Spec.OnFailure == placementv1alpha1.OnFailureRetry && end.Reason != placementv1alpha1.ReasonDenied && end.Reason != placementv1alpha1.ReasonNotMatching:
		return after(end, deadlines.Retry, func() error { return loop.Delete(ctx, i.client, claim) })
	case end != nil:
	case approved == nil && l.class.Spec.Approval == placementv1alpha1.ApprovalAutomatic:
		return 0, set(placementv1alpha1.ConditionApproved, "AutomaticallyApproved")
	case approved == nil || approved.Status != metav1.ConditionTrue:
	case completed != nil && completed.Status == metav1.ConditionTrue:
		return after(completed, deadlines.Join, func() error { return set(placementv1alpha1.ConditionExpired, whyNotCounted(claim, view)) })
	case !meta.IsStatusConditionTrue(conditions, placementv1alpha1.ConditionAccepted) && !controllerutil.ContainsFinalizer(claim, placementv1alpha1.FinalizerFulfiller):
		return after(approved, deadlines.Pending, func() error { return set(placementv1alpha1.ConditionExpired, placementv1alpha1.ReasonPendingTimeout) })
	}
	return 0, nil
}

// whyNotCounted is for a fulfilled claim that is still kept, so its cluster has added nothing.
func whyNotCounted(claim *placementv1alpha1.ClusterClaim, view claims.View) string {
	if slices.ContainsFunc(view.Clusters, func(cluster *clusterv1beta1.MemberCluster) bool {
		return cluster.Name == ptr.Deref(claim.Status.ProvisionedClusterName, "") && view.Gate.Admits(cluster)
	}) {
		return placementv1alpha1.ReasonNotMatching
	}
	return placementv1alpha1.ReasonJoinTimeout
}

// soonest returns the least of the durations that are above zero, or zero.
func soonest(durations ...time.Duration) (least time.Duration) {
	for _, duration := range durations {
		if duration > 0 && (least == 0 || duration < least) {
			least = duration
		}
	}
	return least
}
