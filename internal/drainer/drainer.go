// Package drainer is the reference for the rollout contract's drain command.
package drainer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/internal/loop"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

var cordonTaint = clusterv1beta1.Taint{Key: "cordon-key", Value: "cordon-value", Effect: "NoSchedule"}

// Drain cordons a cluster and evicts each placement that lists it. It returns nil only if it has confirmed that all are gone.
func Drain(ctx context.Context, config *rest.Config, cluster string) error {
	kinds := []string{api.Scoped(api.KindPlacement, ""), api.KindPlacement}
	hub, err := loop.NewClient(config, api.Mapping(kinds[0]), api.Mapping(kinds[1]), api.Mapping(api.KindEviction))
	if err == nil {
		err = cordon(ctx, hub, cluster)
	}
	if err != nil {
		return err
	}
	var errs []error
	for _, kind := range kinds {
		_, list := api.Empty(api.GroupVersion.WithKind(kind))
		errs = append(errs, hub.List(ctx, list))
		for i := range list.Items {
			switch placement := api.Typed[api.ResourcePlacement](&list.Items[i]); {
			case !slices.ContainsFunc(placement.Status.Clusters, func(entry api.ClusterStatus) bool { return entry.ClusterName == cluster }):
			case placement.Namespace != "":
				errs = append(errs, fmt.Errorf("%s %s/%s cannot be evicted", kind, placement.Namespace, placement.Name))
			default:
				errs = append(errs, evict(ctx, hub, placement.Name, cluster))
			}
		}
	}
	return errors.Join(errs...)
}

func cordon(ctx context.Context, hub client.Client, cluster string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		member := &clusterv1beta1.MemberCluster{}
		if err := hub.Get(ctx, client.ObjectKey{Name: cluster}, member); err != nil || slices.Contains(member.Spec.Taints, cordonTaint) {
			return err
		}
		_, err := loop.Patch(ctx, hub, member, func(member *clusterv1beta1.MemberCluster) {
			member.Spec.Taints = append(member.Spec.Taints, cordonTaint)
		})
		return err
	})
}

func evict(ctx context.Context, hub client.Client, placement, cluster string) error {
	eviction, _ := api.Empty(api.GroupVersion.WithKind(api.KindEviction))
	eviction.SetGenerateName("drain-" + cluster + "-")
	eviction.Object["spec"] = map[string]any{"placementName": placement, "clusterName": cluster}
	if err := hub.Create(ctx, eviction); err != nil {
		return err
	}
	var conditions []metav1.Condition
	if err := wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		err := hub.Get(ctx, client.ObjectKeyFromObject(eviction), eviction)
		conditions = api.Typed[api.ClusterResourcePlacementEviction](eviction).Status.Conditions
		return meta.IsStatusConditionFalse(conditions, api.ConditionValid) || meta.FindStatusCondition(conditions, api.ConditionExecuted) != nil, err
	}); err != nil {
		return fmt.Errorf("wait for the eviction of %s: %w", placement, err)
	}
	if meta.IsStatusConditionFalse(conditions, api.ConditionValid) {
		if slices.Contains([]string{api.MessageNoPlacement, api.MessageDeleting, api.MessageNotPicked}, meta.FindStatusCondition(conditions, api.ConditionValid).Message) {
			return nil
		}
	} else if meta.IsStatusConditionTrue(conditions, api.ConditionValid) && meta.IsStatusConditionTrue(conditions, api.ConditionExecuted) {
		return nil
	}
	return fmt.Errorf("%s was not evicted", placement)
}
