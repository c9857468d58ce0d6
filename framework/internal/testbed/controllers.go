package testbed

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/matrix"
)

// collectGarbage starts or stops the controllers of a cluster that has none of its own.
// They leave namespaces alone in a contract that tests their deletion.
func (b *baseCluster) collectGarbage(ctx context.Context, definition *contract.Contract, wanted bool) (err error) {
	if !wanted && b.stopControllers != nil {
		b.stopControllers()
		b.stopControllers = nil
	}
	if wanted && b.stopControllers == nil && !b.HasControllers {
		more := []string{"namespace"}
		if slices.ContainsFunc(definition.Roles, func(role matrix.Role) bool { return role.ControlPlane }) {
			more = nil
		}
		b.stopControllers, err = b.StartControllers(ctx, more...)
	}
	return err
}

// Collects reports whether the harness is running a garbage collector for the cluster.
func (b *baseCluster) Collects() bool { return b.stopControllers != nil }

// endPods starts or stops doing the one part of a kubelet's job without which a Pod that has a node never goes.
func (b *baseCluster) endPods(ctx context.Context, wanted bool) error {
	if b.stopEndingPods != nil {
		b.stopEndingPods()
		b.stopEndingPods = nil
	}
	if !wanted {
		return nil
	}
	api := corev1client.NewForConfigOrDie(b.Admin)
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	pods, err := api.Pods("").Watch(ctx, metav1.ListOptions{})
	if b.stopEndingPods = stop; err != nil {
		return err
	}
	go func() {
		for event := range pods.ResultChan() {
			if pod, isPod := event.Object.(*corev1.Pod); isPod && ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0 {
				// The cell's own check reports a Pod that stays.
				_ = api.Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64), Preconditions: &metav1.Preconditions{UID: &pod.UID}})
			}
		}
	}()
	return nil
}
