// Package provisioner answers ClusterClaims by registering MemberClusters.
package provisioner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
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
	"github.com/fleetproof/fleetproof/fakes/internal/loop"
	"github.com/fleetproof/fleetproof/internal/selection"
)

// Finalizer is what Options.Finalizer puts on each claim.
const Finalizer = "fleetproof.dev/provisioner"

// claimLabel holds the UID of the claim that a cluster was made for. It is how the provisioner
// tells its own cluster from a stranger's with the same name, across restarts too.
const claimLabel = "kubefleet.dev/fulfilled-claim-uid"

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
}

// Factory makes real clusters. Both calls must be safe to repeat.
type Factory interface {
	// Create returns once the cluster is up, and an agent runs for it.
	Create(ctx context.Context, name string) error
	Delete(ctx context.Context, name string) error
}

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
	options.Mode = cmp.Or(options.Mode, Fulfill)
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
		return 0, client.IgnoreNotFound(p.reconcile(ctx, p.claims.Get("", name)))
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
	if p.options.Mode == Fail {
		return p.fail(ctx, claim, "This provisioner fails every claim")
	}
	return p.fulfil(ctx, claim)
}

func answered(claim *placementv1alpha1.ClusterClaim) bool {
	completed := meta.FindStatusCondition(claim.Status.Conditions, placementv1alpha1.ConditionCompleted)
	return completed != nil && (completed.Status == metav1.ConditionTrue || completed.Reason == placementv1alpha1.ReasonFailed)
}

func (p *Provisioner) fulfil(ctx context.Context, claim *placementv1alpha1.ClusterClaim) error {
	labels, possible := labelsFor(claim.Spec.ClusterSelectorTerms)
	if !possible {
		return p.fail(ctx, claim, "No set of labels meets the terms")
	}
	labels[claimLabel] = string(claim.UID)
	name := clusterName(claim)
	cluster := &clusterv1beta1.MemberCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       clusterv1beta1.MemberClusterSpec{Identity: rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: "fleet-system", Name: name}},
	}
	if p.options.Factory != nil {
		if err := p.options.Factory.Create(ctx, name); err != nil {
			return err
		}
	}
	if err := p.loop.Client.Create(ctx, cluster); apierrors.IsAlreadyExists(err) {
		existing := &clusterv1beta1.MemberCluster{}
		if getErr := p.loop.Client.Get(ctx, client.ObjectKey{Name: name}, existing); getErr != nil {
			return err
		}
		if existing.Labels[claimLabel] != string(claim.UID) || !selection.AnyMatchesLabels(claim.Spec.ClusterSelectorTerms, existing.Labels) {
			return p.fail(ctx, claim, fmt.Sprintf("The name %s is taken by a cluster that does not serve this claim", name))
		}
	} else if err != nil {
		return err
	}
	return p.answer(ctx, claim, &name, metav1.Condition{Status: metav1.ConditionTrue, Reason: "Fulfilled", Message: "Registered " + name})
}

func (p *Provisioner) fail(ctx context.Context, claim *placementv1alpha1.ClusterClaim, why string) error {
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

// clusterName follows from the claim's UID, so a retry finds the same cluster and a successor
// gets another. It is a DNS label short enough for the namespace fleet-member-<name>.
func clusterName(claim *placementv1alpha1.ClusterClaim) string {
	stem := strings.ReplaceAll(claim.Name[:min(len(claim.Name), 36)], ".", "-")
	return fmt.Sprintf("%s-%.6x", strings.TrimRight(stem, "-"), sha256.Sum256([]byte(claim.UID)))
}
