package memberagent

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// Join reports a cluster as joined and healthy, with a fresh heartbeat. It also ends silence,
// ill health and absence. Like every command, it waits until there is an object to report on.
func (a *Agent) Join(ctx context.Context, cluster string) error {
	return a.command(ctx, cluster, (*report).join)
}

// GoSilent stops a cluster's heartbeats, and backdates the last one by age.
func (a *Agent) GoSilent(ctx context.Context, cluster string, age time.Duration) error {
	return a.command(ctx, cluster, func(r *report) {
		r.set(conditionSilent, metav1.ConditionTrue, "ToldToGoSilent", 0)
		r.entry.LastReceivedHeartbeat = metav1.NewTime(time.Now().Add(-age))
	})
}

// TurnUnhealthy reports that a cluster has been unhealthy for the given time. Heartbeats go on.
func (a *Agent) TurnUnhealthy(ctx context.Context, cluster string, age time.Duration) error {
	return a.command(ctx, cluster, func(r *report) {
		r.set(clusterv1beta1.ConditionHealthy, metav1.ConditionFalse, "InternalMemberClusterUnhealthy", age)
	})
}

// Leave reports that a cluster has left, and stops its heartbeats.
func (a *Agent) Leave(ctx context.Context, cluster string) error {
	return a.command(ctx, cluster, (*report).leave)
}

// ReportProperties sets properties of a cluster. A key such as
// resources.kubernetes-fleet.io/total-cpu sets that resource instead, and needs a quantity.
func (a *Agent) ReportProperties(ctx context.Context, cluster string, properties map[string]string) error {
	for key, value := range properties {
		if _, _, isResource := selection.ResourceProperty(&clusterv1beta1.ResourceUsage{}, key); isResource {
			if _, err := resource.ParseQuantity(value); err != nil {
				return fmt.Errorf("property %s: %w", key, err)
			}
		}
	}
	return a.command(ctx, cluster, func(r *report) {
		for key, value := range properties {
			r.setProperty(key, value)
		}
	})
}

func (r *report) setProperty(key, value string) {
	if list, name, isResource := selection.ResourceProperty(&r.status.ResourceUsage, key); isResource {
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[name], r.status.ResourceUsage.ObservationTime = resource.MustParse(value), metav1.Now()
		return
	}
	if r.status.Properties == nil {
		r.status.Properties = map[string]clusterv1beta1.PropertyValue{}
	}
	r.status.Properties[key] = clusterv1beta1.PropertyValue{Value: value, ObservationTime: metav1.Now()}
}

func (a *Agent) command(ctx context.Context, cluster string, change func(*report)) error {
	var found *channel
	err := wait.PollUntilContextCancel(ctx, time.Millisecond, true, func(context.Context) (bool, error) {
		found = a.find(cluster)
		return found != nil, nil
	})
	if err != nil {
		return fmt.Errorf("cluster %q has no object to report on: %w", cluster, err)
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := a.read(ctx, found.object)
		if err != nil {
			return err
		}
		return a.patch(ctx, live, change)
	})
}
