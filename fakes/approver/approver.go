// Package approver approves or denies the claims of a class that needs that.
package approver

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// Mode is what an approver does by itself with a claim that has a class and no decision.
type Mode string

// The modes. Under Manual it waits for Approver.Approve or Approver.Deny.
const (
	Approve Mode = "Approve"
	Deny    Mode = "Deny"
	Manual  Mode = "Manual"
)

// Options configure an approver. The zero value approves every claim.
type Options struct{ Mode Mode }

// Approver is a running approver.
type Approver struct {
	fakes.Fake

	client client.Client
}

// Start runs an approver until ctx ends.
func Start(ctx context.Context, config *rest.Config, options Options) (*Approver, error) {
	mode := cmp.Or(options.Mode, Approve)
	if mode != Approve && mode != Deny && mode != Manual {
		return nil, fmt.Errorf("mode %q is not Approve, Deny or Manual", mode)
	}
	l, err := loop.New[string](config)
	if err != nil {
		return nil, err
	}
	a := &Approver{client: l.Client}
	claims := loop.Watch(l, &placementv1alpha1.ClusterClaim{}, &placementv1alpha1.ClusterClaimList{}, func(_, after *placementv1alpha1.ClusterClaim) {
		if after != nil {
			l.Enqueue(after.Name)
		}
	})
	a.Fake, err = l.Start(ctx, func(ctx context.Context, name string) (time.Duration, error) {
		claim := claims.Get("", name)
		if mode == Manual || claim == nil || claim.Spec.ClusterProviderClassName == "" || meta.FindStatusCondition(claim.Status.Conditions, placementv1alpha1.ConditionApproved) != nil {
			return 0, nil
		}
		return 0, client.IgnoreNotFound(a.write(ctx, claim, mode))
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// Approve approves a claim, even one that was denied.
func (a *Approver) Approve(ctx context.Context, claim string) error {
	return a.decide(ctx, claim, Approve)
}

// Deny denies a claim, even one that was approved.
func (a *Approver) Deny(ctx context.Context, claim string) error { return a.decide(ctx, claim, Deny) }

func (a *Approver) decide(ctx context.Context, name string, decision Mode) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		claim := &placementv1alpha1.ClusterClaim{}
		if err := a.client.Get(ctx, client.ObjectKey{Name: name}, claim); err != nil {
			return err
		}
		return a.write(ctx, claim, decision)
	})
}

func (a *Approver) write(ctx context.Context, claim *placementv1alpha1.ClusterClaim, decision Mode) error {
	condition := metav1.Condition{Type: placementv1alpha1.ConditionApproved, Status: metav1.ConditionTrue, Reason: "Approved", ObservedGeneration: claim.Generation}
	if decision == Deny {
		condition.Status, condition.Reason = metav1.ConditionFalse, placementv1alpha1.ReasonDenied
	}
	_, err := loop.PatchStatus(ctx, a.client, claim, func(claim *placementv1alpha1.ClusterClaim) {
		meta.SetStatusCondition(&claim.Status.Conditions, condition)
	})
	return err
}
