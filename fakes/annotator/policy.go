package annotator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/loop"
)

func specOf(policy client.Object) *placementv1alpha1.PolicySpec {
	if namespaced, is := policy.(*placementv1alpha1.PlacementPolicy); is {
		return &namespaced.Spec
	}
	return &policy.(*placementv1alpha1.ClusterPlacementPolicy).Spec
}

func (s source) emptyPolicy() (client.Object, string) {
	identity := metav1.ObjectMeta{Namespace: s.namespace, Name: s.policyName()}
	if s.namespace == "" {
		return &placementv1alpha1.ClusterPlacementPolicy{ObjectMeta: identity}, placementv1alpha1.KindClusterPlacementPolicy + " " + identity.Name
	}
	return &placementv1alpha1.PlacementPolicy{ObjectMeta: identity}, placementv1alpha1.KindPlacementPolicy + " " + identity.Name
}

// read returns nil for a source that is gone.
func (a *annotator) read(ctx context.Context, s source) (*loop.Metadata, error) {
	resource, served := a.served[s.GroupKind]
	if a.served == nil {
		return nil, errors.New("the kinds are not discovered yet")
	} else if !served {
		return nil, nil
	}
	object, err := a.objects.Resource(resource).Namespace(s.namespace).Get(ctx, s.name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	object.SetGroupVersionKind(resource.GroupVersion().WithKind(s.Kind))
	return object, nil
}

// reconcile decides on live reads, and each write names the version that it decided on.
func (a *annotator) reconcile(ctx context.Context, s source) error {
	object, err := a.read(ctx, s)
	if err != nil {
		return err
	}
	policy, title := s.emptyPolicy()
	asks := object != nil && metav1.HasAnnotation(object.ObjectMeta, Annotation) && a.isEligible(s, object)
	a.mu.Lock()
	if a.wanted[client.ObjectKeyFromObject(policy)] = s; !asks {
		delete(a.wanted, client.ObjectKeyFromObject(policy))
	}
	a.mu.Unlock()
	err = a.loop.Client.Get(ctx, client.ObjectKeyFromObject(policy), policy)
	exists := err == nil
	switch {
	case client.IgnoreNotFound(err) != nil:
		return err
	case asks:
		return a.keep(ctx, s, object, policy, exists)
	case !exists || !s.generated(policy) || policy.GetDeletionTimestamp() != nil:
		return nil
	}
	err = a.loop.Client.Delete(ctx, policy, client.Preconditions{UID: ptr.To(policy.GetUID()), ResourceVersion: ptr.To(policy.GetResourceVersion())})
	if err == nil && object != nil {
		a.record(ctx, object, corev1.EventTypeNormal, "PlacementPolicyDeleted", "Deleted "+title)
	}
	return client.IgnoreNotFound(err)
}

func (a *annotator) keep(ctx context.Context, s source, object *loop.Metadata, policy client.Object, exists bool) error {
	_, title := s.emptyPolicy()
	selectors, invalid := Parse(object.Annotations[Annotation])
	shape := func(policy client.Object) { s.shape(policy, object, selectors) }
	switch {
	case invalid != nil:
		a.record(ctx, object, corev1.EventTypeWarning, "InvalidClusterSelectorsAnnotation", invalid.Error())
	case !exists:
		shape(policy)
		if err := a.loop.Client.Create(ctx, policy); apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return nil
		} else if err != nil {
			return err
		}
		a.record(ctx, object, corev1.EventTypeNormal, "PlacementPolicyCreated", "Created "+title)
	case !s.generated(policy):
		a.record(ctx, object, corev1.EventTypeWarning, "PlacementPolicyConflict", title+" exists, and was not generated for this object")
	case policy.GetDeletionTimestamp() == nil:
		changed, err := loop.Patch(ctx, a.loop.Client, policy, shape)
		if err != nil {
			return err
		}
		if changed.GetResourceVersion() != policy.GetResourceVersion() {
			a.record(ctx, object, corev1.EventTypeNormal, "PlacementPolicyUpdated", "Updated "+title)
		}
	}
	return nil
}

// shape leaves the labels and owners that others have added.
func (s source) shape(policy client.Object, object *loop.Metadata, selectors []placementv1alpha1.ClusterSelector) {
	labels := map[string]string{}
	maps.Copy(labels, policy.GetLabels())
	maps.Copy(labels, s.labels())
	policy.SetLabels(labels)

	owners, own := policy.GetOwnerReferences(), metav1.OwnerReference{APIVersion: object.APIVersion, Kind: s.Kind, Name: s.name, UID: object.UID}
	if !slices.Contains(owners, own) {
		policy.SetOwnerReferences(append(slices.DeleteFunc(slices.Clone(owners), s.isNamedBy), own))
	}

	want := placementv1alpha1.PolicySpec{
		ClusterSelectors: selectors, ResourceRevisionHistoryLimit: ptr.To[int32](3),
		ResourceSelectors: []placementv1alpha1.ResourceSelector{{APIGroup: s.Group, APIVersion: object.GroupVersionKind().Version, Kind: s.Kind, Name: s.name}},
	}
	// The default of whenUnfulfilled has had two names, so it is left to the schema.
	have := specOf(policy).DeepCopy()
	for i := range have.ClusterSelectors {
		if selector := &have.ClusterSelectors[i]; selector.WhenUnfulfilled != placementv1alpha1.KeepSearching {
			selector.WhenUnfulfilled = ""
		}
	}
	if !equality.Semantic.DeepEqual(*have, want) {
		*specOf(policy) = want
	}
}

// record makes one attempt: an event is news, and the policy is the truth.
func (a *annotator) record(ctx context.Context, object *loop.Metadata, level, reason, message string) {
	now := metav1.Now()
	stem := notInName.ReplaceAllString(strings.ToLower(fmt.Sprintf("%.200s", object.Name)), "-")
	if err := a.loop.Client.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: cmp.Or(object.Namespace, metav1.NamespaceDefault), Name: fmt.Sprintf("e%s-%x", stem, time.Now().UnixNano())},
		InvolvedObject: corev1.ObjectReference{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, UID: object.UID},
		Type:           level, Reason: reason, Message: message, Count: 1, FirstTimestamp: now, LastTimestamp: now, Source: corev1.EventSource{Component: "fleetproof-annotator"},
	}); err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "record an event", "reason", reason)
	}
}
