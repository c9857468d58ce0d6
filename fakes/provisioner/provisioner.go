// Package provisioner answers ClusterClaims by registering MemberClusters.
// For a claim that has a class, it is a provider of the fulfilment layer.
package provisioner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// Finalizer is what Options.Finalizer puts on each claim.
const Finalizer = "fleetproof.dev/provisioner"

// DefaultName is the provisionerName of the classes that a provisioner serves unless it is given another.
const DefaultName = "fake.fleetproof.dev"

// Mode is how a provisioner answers every claim.
type Mode string

const (
	// Fulfill registers a matching cluster and sets Completed=True. It fails a claim whose terms no labels can meet.
	Fulfill Mode = "Fulfill"
	// Fail sets Completed=False with the reason Failed.
	Fail Mode = "Fail"
	// Ignore gives no answer.
	Ignore Mode = "Ignore"
)

// Options configure a provisioner. The zero value fulfils every claim at once.
type Options struct {
	// Mode defaults to Fulfill.
	Mode Mode
	// Gated holds back every answer, and the removal of Finalizer, until Release.
	Gated bool
	// Finalizer makes the provisioner hold each claim until it has seen the claim's withdrawal.
	Finalizer bool
	// Factory, if set, makes a real cluster for each claim, and implies Finalizer. If the claim
	// is withdrawn before that cluster has joined, the cluster and its MemberCluster are removed.
	Factory Factory
	// Name is the provisionerName of the classes that it serves. Empty means DefaultName.
	Name string
}

// Factory makes real clusters. Both calls must be safe to repeat.
type Factory interface {
	// Create returns once the cluster is up and an agent runs for it, or with ErrPending to be called again.
	Create(ctx context.Context, order Order) error
	Delete(ctx context.Context, name string) error
}

// Order is one cluster to make.
type Order struct {
	Name string
	// Parameters are those of the claim's class, if it has one.
	Parameters map[string]string
}

// ErrPending means that a cluster is on its way.
var ErrPending = errors.New("the cluster is not ready yet")

// Provisioner is a running provisioner.
type Provisioner struct {
	fakes.Fake

	options Options
	gated   atomic.Bool
	loop    *loop.Loop[string]
	claims  loop.Cache[*placementv1alpha1.ClusterClaim]
}

// Start runs a provisioner until ctx ends.
func Start(ctx context.Context, config *rest.Config, options Options) (*Provisioner, error) {
	options.Mode, options.Name = cmp.Or(options.Mode, Fulfill), cmp.Or(options.Name, DefaultName)
	if options.Mode != Fulfill && options.Mode != Fail && options.Mode != Ignore {
		return nil, fmt.Errorf("mode %q is not Fulfill, Fail or Ignore", options.Mode)
	}
	l, err := loop.New[string](config)
	if err != nil {
		return nil, err
	}
	p := &Provisioner{options: options, loop: l}
	p.gated.Store(options.Gated)
	p.claims = loop.Watch(l, &placementv1alpha1.ClusterClaim{}, &placementv1alpha1.ClusterClaimList{},
		func(_, after *placementv1alpha1.ClusterClaim) {
			if after != nil {
				l.Enqueue(after.Name)
			}
		})
	p.Fake, err = l.Start(ctx, func(ctx context.Context, name string) (time.Duration, error) {
		claim := p.claims.Get("", name)
		if claim != nil && claim.Spec.ClusterProviderClassName != "" {
			again, err := p.serveClass(ctx, claim)
			return again, client.IgnoreNotFound(err)
		}
		return pending(client.IgnoreNotFound(p.reconcile(ctx, claim)))
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Release opens the gate.
func (p *Provisioner) Release() {
	p.gated.Store(false)
	for _, claim := range p.claims.List() {
		p.loop.Enqueue(claim.Name)
	}
}

// Hold closes the gate.
func (p *Provisioner) Hold() { p.gated.Store(true) }

func (p *Provisioner) reconcile(ctx context.Context, claim *placementv1alpha1.ClusterClaim) error {
	if claim == nil {
		return nil
	}
	withdrawn, gated := claim.DeletionTimestamp != nil, p.gated.Load()
	if withdrawn && !gated && p.options.Factory != nil && controllerutil.ContainsFinalizer(claim, Finalizer) {
		if err := p.deprovision(ctx, claim); err != nil {
			return err
		}
	}
	claim, err := loop.Patch(ctx, p.loop.Client, claim, func(claim *placementv1alpha1.ClusterClaim) {
		if withdrawn && !gated {
			controllerutil.RemoveFinalizer(claim, Finalizer)
		} else if !withdrawn && (p.options.Finalizer || p.options.Factory != nil) {
			controllerutil.AddFinalizer(claim, Finalizer)
		}
	})
	if err != nil || withdrawn || gated || p.options.Mode == Ignore || answered(claim) {
		return err
	}
	return p.fulfil(ctx, claim, nil)
}

func answered(claim *placementv1alpha1.ClusterClaim) bool {
	completed := meta.FindStatusCondition(claim.Status.Conditions, placementv1alpha1.ConditionCompleted)
	return completed != nil && (completed.Status == metav1.ConditionTrue || completed.Reason == placementv1alpha1.ReasonFailed)
}

func (p *Provisioner) fulfil(ctx context.Context, claim *placementv1alpha1.ClusterClaim, parameters map[string]string) error {
	if p.options.Mode == Fail {
		return p.fail(ctx, claim, "This provisioner fails every claim")
	}
	labels, possible := labelsFor(claim.Spec.ClusterSelectorTerms)
	if !possible {
		return p.fail(ctx, claim, "No set of labels meets the terms")
	}
	labels[placementv1alpha1.LabelClaimUID], labels[placementv1alpha1.LabelClaimName] = string(claim.UID), claimLabel(claim)
	name := clusterName(claim)
	cluster := &clusterv1beta1.MemberCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       clusterv1beta1.MemberClusterSpec{Identity: rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: "fleet-system", Name: name}},
	}
	if p.options.Factory != nil {
		if err := p.options.Factory.Create(ctx, Order{name, parameters}); err != nil {
			return err
		}
	}
	if err := p.loop.Client.Create(ctx, cluster); apierrors.IsAlreadyExists(err) {
		existing := &clusterv1beta1.MemberCluster{}
		if getErr := p.loop.Client.Get(ctx, client.ObjectKey{Name: name}, existing); getErr != nil {
			return err
		}
		if !serves(existing, claim) || !selection.AnyMatchesLabels(claim.Spec.ClusterSelectorTerms, existing.Labels) {
			return p.fail(ctx, claim, fmt.Sprintf("The name %s is taken by a cluster that does not serve this claim", name))
		}
	} else if err != nil {
		return err
	}
	return p.answer(ctx, claim, &name, metav1.Condition{Status: metav1.ConditionTrue, Reason: placementv1alpha1.ReasonFulfilled, Message: "Registered " + name})
}

// fail cleans up first, because nothing comes back to a claim that has failed until it is withdrawn.
func (p *Provisioner) fail(ctx context.Context, claim *placementv1alpha1.ClusterClaim, why string) error {
	if err := p.deprovision(ctx, claim); err != nil {
		return err
	}
	return p.answer(ctx, claim, nil, metav1.Condition{Status: metav1.ConditionFalse, Reason: placementv1alpha1.ReasonFailed, Message: why})
}

func (p *Provisioner) answer(ctx context.Context, claim *placementv1alpha1.ClusterClaim, cluster *string, completed metav1.Condition) error {
	completed.Type, completed.ObservedGeneration = placementv1alpha1.ConditionCompleted, claim.Generation
	_, err := loop.PatchStatus(ctx, p.loop.Client, claim, func(claim *placementv1alpha1.ClusterClaim) {
		claim.Status.ProvisionedClusterName = cluster
		meta.SetStatusCondition(&claim.Status.Conditions, completed)
	})
	return err
}
