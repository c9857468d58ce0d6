package loop

import (
	"cmp"
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/apis"
	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

// NewClient returns a client for the kinds that fakes use, and for more as unstructured objects. It needs no discovery.
func NewClient(config *rest.Config, more ...meta.RESTMapping) (client.WithWatch, error) {
	if config == nil {
		return nil, errors.New("the *rest.Config is nil")
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(apis.AddToScheme(scheme), corev1.AddToScheme(scheme), rbacv1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(placementv1alpha1.GroupVersion.WithKind(placementv1alpha1.KindClusterClaim), meta.RESTScopeRoot)
	mapper.Add(placementv1alpha1.GroupVersion.WithKind(placementv1alpha1.KindClusterProviderClass), meta.RESTScopeRoot)
	mapper.Add(placementv1alpha1.GroupVersion.WithKind(placementv1alpha1.KindClusterPlacementPolicy), meta.RESTScopeRoot)
	mapper.Add(placementv1alpha1.GroupVersion.WithKind(placementv1alpha1.KindPlacementPolicy), meta.RESTScopeNamespace)
	mapper.Add(clusterv1beta1.GroupVersion.WithKind(clusterv1beta1.KindMemberCluster), meta.RESTScopeRoot)
	mapper.Add(clusterv1beta1.GroupVersion.WithKind(clusterv1beta1.KindInternalMemberCluster), meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	mapper.Add(rbacv1.SchemeGroupVersion.WithKind("Role"), meta.RESTScopeNamespace)
	mapper.Add(rbacv1.SchemeGroupVersion.WithKind("RoleBinding"), meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Event"), meta.RESTScopeNamespace)
	mapper.Add(workv1beta1.GroupVersion.WithKind(workv1beta1.KindWork), meta.RESTScopeNamespace)
	mapper.Add(workv1beta1.GroupVersion.WithKind(workv1beta1.KindAppliedWork), meta.RESTScopeRoot)
	for _, kind := range more {
		mapper.AddSpecific(kind.GroupVersionKind, kind.Resource, kind.Resource, kind.Scope)
	}
	return client.NewWithWatch(Unthrottled(config), client.Options{Scheme: scheme, Mapper: mapper})
}

// Unthrottled returns a copy of a config that logs no warnings and, unless it sets a rate, has none:
// client-go's default of five requests a second would set the pace of every test.
func Unthrottled(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandlerWithContext = cmp.Or(config.QPS, -1), rest.NoWarnings{}
	return config
}

// Patch sends what change does to a copy of the object, and returns the result. It sends nothing
// when nothing changes. The patch names the resourceVersion, so it cannot undo another
// party's write or land on a successor of the same name.
func Patch[T client.Object](ctx context.Context, c client.Client, object T, change func(T)) (T, error) {
	return send(object, change, func(changed T, patch client.Patch) error { return c.Patch(ctx, changed, patch) })
}

// PatchStatus is Patch for the status subresource.
func PatchStatus[T client.Object](ctx context.Context, c client.Client, object T, change func(T)) (T, error) {
	return send(object, change, func(changed T, patch client.Patch) error { return c.Status().Patch(ctx, changed, patch) })
}

func send[T client.Object](object T, change func(T), write func(T, client.Patch) error) (T, error) {
	changed := object.DeepCopyObject().(T)
	change(changed)
	if equality.Semantic.DeepEqual(object, changed) {
		return changed, nil
	}
	base := version{object.GetUID(), object.GetResourceVersion()}
	if _, known := replaced.Get(base); known {
		return changed, apierrors.NewConflict(schema.GroupResource{}, object.GetName(), errors.New("the cache is behind an earlier patch"))
	}
	err := write(changed, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{}))
	if err == nil && base.uid != "" && changed.GetResourceVersion() != base.resourceVersion {
		replaced.Add(base, nil)
	}
	return changed, err
}

type version struct {
	uid             types.UID
	resourceVersion string
}

// replaced holds the versions that a patch has lately replaced. A cache may still show one, but a second patch to it
// could only be refused, and the harness would then have to wait for a retry that is not needed.
var replaced = lru.New(4096)

// Delete deletes this very object, and never a successor of the same name. An object that is gone is no error.
func Delete(ctx context.Context, c client.Client, object client.Object) error {
	uid := object.GetUID()
	err := c.Delete(ctx, object.DeepCopyObject().(client.Object), client.Preconditions{UID: &uid})
	if apierrors.IsConflict(err) {
		// A successor has the name.
		return nil
	}
	return client.IgnoreNotFound(err)
}
