package downstream

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const madeBy = "example.com/made-by"

func init() { AddToScheme(scheme.Scheme) }

// Run serves claims until the context ends.
func Run(ctx context.Context, hub *rest.Config) error {
	mgr, err := manager.New(hub, manager.Options{
		Metrics: server.Options{BindAddress: "0"},
		// A contract restarts its subject, and so registers this controller again.
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	if err := builder.ControllerManagedBy(mgr).For(&ClusterClaim{}).Complete(reconcile.AsReconciler(mgr.GetClient(), provisioner{mgr.GetClient()})); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

type provisioner struct{ client.Client }

func (p provisioner) Reconcile(ctx context.Context, claim *ClusterClaim) (reconcile.Result, error) {
	if !claim.DeletionTimestamp.IsZero() || meta.FindStatusCondition(claim.Status.Conditions, "Completed") != nil {
		return reconcile.Result{}, nil
	}
	answered := clone(claim)
	answer := metav1.Condition{Type: "Completed", Status: metav1.ConditionFalse, Reason: "Failed", Message: "only plain labels are offered"}
	if labels, offered := labelsFor(claim); offered {
		// The claim's UID makes the name the same after a crash, and another for a later claim of this name.
		answered.Status.Cluster, answer = "acme-"+string(claim.UID), metav1.Condition{Type: "Completed", Status: metav1.ConditionTrue, Reason: "Provisioned"}
		if err := p.register(ctx, answered.Status.Cluster, labels); err != nil {
			return reconcile.Result{}, err
		}
	}
	meta.SetStatusCondition(&answered.Status.Conditions, answer)
	return reconcile.Result{}, client.IgnoreNotFound(p.Status().Patch(ctx, answered, client.MergeFromWithOptions(claim, client.MergeFromWithOptimisticLock{})))
}

func labelsFor(claim *ClusterClaim) (labels map[string]string, offered bool) {
	for _, term := range claim.Spec.Terms {
		if len(term.LabelExpressions)+len(term.PropertyExpressions) == 0 {
			return term.MatchLabels, true
		}
	}
	return nil, len(claim.Spec.Terms) == 0
}

func (p provisioner) register(ctx context.Context, name string, labels map[string]string) error {
	cluster := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "cluster.kubernetes-fleet.io/v1beta1", "kind": "MemberCluster",
		"spec": map[string]any{"identity": map[string]any{"kind": "ServiceAccount", "namespace": "fleet-system", "name": name}},
	}}
	cluster.SetName(name)
	cluster.SetLabels(labels)
	cluster.SetAnnotations(map[string]string{madeBy: "acme"})
	err := p.Create(ctx, cluster)
	if apierrors.IsAlreadyExists(err) {
		// It may be ours from before a crash, or a stranger's.
		existing := &unstructured.Unstructured{}
		existing.SetGroupVersionKind(cluster.GroupVersionKind())
		if err = p.Get(ctx, client.ObjectKey{Name: name}, existing); err == nil && existing.GetAnnotations()[madeBy] == "" {
			err = reconcile.TerminalError(fmt.Errorf("cluster %s is someone else's", name))
		}
	}
	return err
}
