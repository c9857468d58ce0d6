package fleet

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

// finish does a namespace controller's job on the namespace of a member that has left.
func (f *Fleet) finish(ctx context.Context, namespace *corev1.Namespace) error {
	if len(namespace.Spec.Finalizers) == 0 {
		return nil
	}
	for _, kind := range []client.Object{&workv1beta1.Work{}, &clusterv1beta1.InternalMemberCluster{}, &rbacv1.RoleBinding{}, &rbacv1.Role{}} {
		if err := f.client.DeleteAllOf(ctx, kind, client.InNamespace(namespace.Name)); err != nil {
			return err
		}
	}
	namespace = namespace.DeepCopy()
	namespace.Spec.Finalizers = nil
	return f.client.SubResource("finalize").Update(ctx, namespace)
}
