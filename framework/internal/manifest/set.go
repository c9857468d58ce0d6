package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/history"
)

// FieldManager is the name that a Set writes under.
const FieldManager = "fleetproof-setup"

const removeTimeout = 2 * time.Minute

// Set is the objects that were put on one cluster together. It never changes or deletes one that was there before.
type Set struct {
	Made []*unstructured.Unstructured

	cluster *clusters.Cluster
	client  client.Client
}

// NewSet returns an empty set.
func NewSet(cluster *clusters.Cluster) (*Set, error) {
	config := rest.CopyConfig(cluster.Config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	c, err := client.New(config, client.Options{})
	return &Set{cluster: cluster, client: c}, err
}

// Create makes the objects: CRDs, then namespaces, then the rest in order. After an error, call Remove.
func (s *Set) Create(ctx context.Context, objects []Object) error {
	crds, objects, err := SplitCRDs(objects)
	if err == nil && len(crds) > 0 {
		err = s.cluster.InstallCRDs(ctx, crds)
	}
	if err != nil {
		return err
	}
	objects = append(objects, s.missingNamespaces(ctx, objects)...)
	rank := func(object Object) int { return slices.Index([]string{"Namespace"}, object.GetKind()) }
	slices.SortStableFunc(objects, func(a, b Object) int { return rank(b) - rank(a) })
	for _, manifest := range objects {
		if err := s.create(ctx, manifest.DeepCopy()); apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("%s: cluster %s already has %s, which is left as it is; remove it, or use another name or cluster",
				manifest.Source, s.cluster.Name, history.Describe(manifest.Unstructured))
		} else if err != nil {
			return fmt.Errorf("%s: create %s on cluster %s: %w", manifest.Source, history.Describe(manifest.Unstructured), s.cluster.Name, err)
		}
	}
	return nil
}

// missingNamespaces returns those that the objects are in and that nothing makes. A project's RBAC
// often names one, such as Kubebuilder's system, that comes with the rest of its deployment.
func (s *Set) missingNamespaces(ctx context.Context, objects []Object) (missing []Object) {
	for _, object := range objects {
		name := object.GetNamespace()
		namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}}
		listed := slices.ContainsFunc(slices.Concat(objects, missing), func(other Object) bool { return other.GetKind() == "Namespace" && other.GetName() == name })
		if name != "" && !listed && apierrors.IsNotFound(s.client.Get(ctx, client.ObjectKey{Name: name}, namespace.DeepCopy())) {
			missing = append(missing, Object{namespace, object.Source})
		}
	}
	return missing
}

func (s *Set) create(ctx context.Context, object *unstructured.Unstructured) (err error) {
	// Discovery learns of a new CRD a moment after it is established.
	var namespaced bool
	_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 3*time.Second, true, func(context.Context) (bool, error) {
		namespaced, err = s.client.IsObjectNamespaced(object)
		return !meta.IsNoMatchError(err), nil
	})
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	if namespaced {
		object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	}
	// An interrupt must not leave it unknown whether the object was made.
	if err := s.client.Create(context.WithoutCancel(ctx), object, client.FieldValidation(metav1.FieldValidationStrict), client.FieldOwner(FieldManager)); err != nil {
		return err
	}
	s.Made = append(s.Made, object)
	return nil
}

// Remove deletes what Create made, and waits until it is gone.
func (s *Set) Remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
	defer cancel()
	propagation := metav1.DeletePropagationBackground
	if s.cluster.HasControllers {
		// A Deployment then outlasts its Pods, so its program has ended when it is gone.
		propagation = metav1.DeletePropagationForeground
	}
	var faults []error
	for _, object := range slices.Backward(s.Made) {
		err := s.client.Delete(ctx, object, client.Preconditions(*metav1.NewUIDPreconditions(string(object.GetUID()))), client.PropagationPolicy(propagation))
		if err == nil {
			err = wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) { return s.isGone(ctx, object) })
		}
		if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			faults = append(faults, fmt.Errorf("%s is left on cluster %s: %w", history.Describe(object), s.cluster.Name, err))
		}
	}
	s.Made = nil
	return errors.Join(faults...)
}

// isGone finalizes a namespace itself where no controller would.
func (s *Set) isGone(ctx context.Context, object *unstructured.Unstructured) (bool, error) {
	live := object.DeepCopy()
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(object), live); err != nil || live.GetUID() != object.GetUID() {
		return true, err
	}
	if live.GetKind() != "Namespace" || s.cluster.HasControllers {
		return false, nil
	}
	unstructured.RemoveNestedField(live.Object, "spec", "finalizers")
	if err := s.client.SubResource("finalize").Update(ctx, live); !apierrors.IsConflict(err) {
		// With nothing else to hold it, that write removes it.
		return len(live.GetFinalizers()) == 0, err
	}
	return false, nil
}
