package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/loop"
)

func (i *issuer) report(ctx context.Context, policy client.Object, change func(*placementv1alpha1.PolicyStatus)) error {
	_, err := loop.PatchStatus(ctx, i.client, policy, func(policy client.Object) {
		_, status := partsOf(policy)
		change(status)
	})
	return client.IgnoreNotFound(err)
}

func describe(status *placementv1alpha1.PolicyStatus, policy client.Object, plan plan, activeClaims int) {
	condition := metav1.Condition{
		Type: placementv1alpha1.ConditionScheduled, Status: metav1.ConditionTrue, ObservedGeneration: policy.GetGeneration(),
		Reason: placementv1alpha1.ReasonFoundAllClusters, Message: "Every selector has its clusters",
	}
	var desired, scheduled int
	for _, demand := range plan.demands {
		wanted := demand.Required
		if demand.All {
			wanted = max(wanted, len(demand.Counting))
		}
		desired += wanted
		scheduled += min(wanted, len(demand.Counting))
		if !demand.Satisfied() && condition.Status == metav1.ConditionTrue {
			condition.Status, condition.Reason = metav1.ConditionFalse, placementv1alpha1.ReasonMissingSomeClusters
			condition.Message = fmt.Sprintf("Selector %d has %d of %d clusters", demand.Index, len(demand.Counting), demand.Required)
			if !plan.layer.admits(demand.Terms) {
				condition.Message += fmt.Sprintf(", and none can be claimed: %v", cmp.Or(plan.layer.unresolved, errors.New("the class's vocabulary lacks its terms")))
			}
		}
	}
	meta.SetStatusCondition(&status.Conditions, condition)
	status.DesiredClusters, status.ScheduledClusters, status.ActiveClusterClaims = count(desired), count(scheduled), count(activeClaims)
}

func describeInvalid(status *placementv1alpha1.PolicyStatus, policy client.Object, fault error) {
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: placementv1alpha1.ConditionScheduled, Status: metav1.ConditionFalse, ObservedGeneration: policy.GetGeneration(),
		Reason: placementv1alpha1.ReasonInvalidSelectors, Message: fmt.Sprintf("%.1000s", fault),
	})
	status.DesiredClusters, status.ScheduledClusters = nil, nil
}

func count(n int) *int32 { return ptr.To(int32(n)) } //nolint:gosec // No fleet has two billion clusters.
