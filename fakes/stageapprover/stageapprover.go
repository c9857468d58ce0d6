// Package stageapprover approves the requests with which staged update runs ask to pass a stage's tasks.
package stageapprover

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// Options configure an approver. The zero value approves every request.
type Options struct {
	// Stages, if not empty, names the only stages that it approves by itself. Any other waits for Approver.Approve.
	Stages []string
}

// Approver is a running approver.
type Approver struct {
	fakes.Fake

	client client.Client
}

type request = *unstructured.Unstructured

// Start runs an approver until ctx ends. It serves both ClusterApprovalRequests and ApprovalRequests, and leaves alone one that somebody has answered.
func Start(ctx context.Context, config *rest.Config, options Options) (*Approver, error) {
	kinds := []meta.RESTMapping{api.Mapping(api.KindRequest), api.Mapping(api.Scoped(api.KindRequest, ""))}
	l, err := loop.New[client.ObjectKey](config, kinds...)
	if err != nil {
		return nil, err
	}
	a, caches := &Approver{client: l.Client}, map[string]loop.Cache[request]{}
	for _, kind := range kinds {
		example, list := api.Empty(kind.GroupVersionKind)
		caches[example.GetKind()] = loop.Watch(l, example, list, func(_, after request) {
			if after != nil {
				l.Enqueue(client.ObjectKeyFromObject(after))
			}
		})
	}
	if a.Fake, err = l.Start(ctx, func(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
		if stored := caches[api.Scoped(api.KindRequest, key.Namespace)].Get(key.Namespace, key.Name); stored != nil && options.covers(api.Typed[api.ApprovalRequest](stored)) {
			return 0, client.IgnoreNotFound(a.write(ctx, stored))
		}
		return 0, nil
	}); err != nil {
		return nil, err
	}
	return a, nil
}

func (o Options) covers(r *api.ApprovalRequest) bool {
	return meta.FindStatusCondition(r.Status.Conditions, api.ConditionApproved) == nil && (len(o.Stages) == 0 || slices.Contains(o.Stages, r.Spec.Stage))
}

// Approve approves a request that exists. The namespace is empty for a ClusterApprovalRequest.
func (a *Approver) Approve(ctx context.Context, namespace, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		stored, _ := api.Empty(api.GroupVersion.WithKind(api.Scoped(api.KindRequest, namespace)))
		if err := a.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, stored); err != nil {
			return err
		}
		return a.write(ctx, stored)
	})
}

func (a *Approver) write(ctx context.Context, stored request) error {
	status := api.Typed[api.ApprovalRequest](stored).Status
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: api.ConditionApproved, Status: metav1.ConditionTrue, Reason: "Approved", ObservedGeneration: stored.GetGeneration()})
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&status)
	if err == nil {
		_, err = loop.PatchStatus(ctx, a.client, stored, func(r request) {
			_ = unstructured.SetNestedField(r.Object, fields["conditions"], "status", "conditions")
		})
	}
	return err
}
