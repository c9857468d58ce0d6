// Package hub is just enough of KubeFleet's hub for a real member agent to join, report and leave.
package hub

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// Finalizer keeps a MemberCluster until its agent has left.
const Finalizer = "kubernetes-fleet.io/membercluster-finalizer"

// Options configure a hub. The zero value is ready.
type Options struct {
	// LeaveTimeout is how long a deleted cluster waits for a joined agent to leave. Zero means 15 minutes.
	LeaveTimeout time.Duration
}

type hub struct {
	Options
	client   client.Client
	members  loop.Cache[*clusterv1beta1.MemberCluster]
	channels loop.Cache[*clusterv1beta1.InternalMemberCluster]
}

// Start runs a hub until ctx ends.
func Start(ctx context.Context, config *rest.Config, options Options) (fakes.Fake, error) {
	l, err := loop.New[string](config)
	if err != nil {
		return nil, err
	}
	options.LeaveTimeout = cmp.Or(options.LeaveTimeout, 15*time.Minute)
	h := &hub{Options: options, client: l.Client}
	h.members = loop.Watch(l, &clusterv1beta1.MemberCluster{}, &clusterv1beta1.MemberClusterList{},
		func(before, after *clusterv1beta1.MemberCluster) { l.Enqueue(cmp.Or(after, before).Name) })
	h.channels = loop.Watch(l, &clusterv1beta1.InternalMemberCluster{}, &clusterv1beta1.InternalMemberClusterList{},
		func(before, after *clusterv1beta1.InternalMemberCluster) { l.Enqueue(cmp.Or(after, before).Name) })
	return l.Start(ctx, h.reconcile)
}

func (h *hub) reconcile(ctx context.Context, name string) (time.Duration, error) {
	member, namespace := h.members.Get("", name), clusterv1beta1.MemberNamespace(name)
	if member == nil || len(validation.IsDNS1123Label(namespace)) > 0 {
		return 0, nil
	}
	channel := h.channels.Get(namespace, name)
	if member.DeletionTimestamp != nil {
		wait, err := h.leave(ctx, member, channel)
		return wait, client.IgnoreNotFound(err)
	}
	member, err := loop.Patch(ctx, h.client, member, func(member *clusterv1beta1.MemberCluster) { controllerutil.AddFinalizer(member, Finalizer) })
	if err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	if channel == nil {
		return 0, h.invite(ctx, member)
	}
	return 0, client.IgnoreNotFound(h.relay(ctx, member, channel, clusterv1beta1.StateJoin))
}

// invite makes the cluster's namespace, lets its identity work there, and asks its agent to join.
func (h *hub) invite(ctx context.Context, member *clusterv1beta1.MemberCluster) error {
	namespace, role := clusterv1beta1.MemberNamespace(member.Name), "fleet-role-"+member.Name
	owned := func(namespace, name string) metav1.ObjectMeta {
		owner := metav1.NewControllerRef(member, clusterv1beta1.GroupVersion.WithKind(clusterv1beta1.KindMemberCluster))
		return metav1.ObjectMeta{Namespace: namespace, Name: name, OwnerReferences: []metav1.OwnerReference{*owner}}
	}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: owned("", namespace)},
		&rbacv1.Role{ObjectMeta: owned(namespace, role), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{clusterv1beta1.GroupVersion.Group, "placement.kubernetes-fleet.io"}, Resources: []string{"*"}, Verbs: []string{"*"}},
			{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"*"}},
		}},
		&rbacv1.RoleBinding{
			ObjectMeta: owned(namespace, "fleet-rolebinding-"+member.Name), Subjects: []rbacv1.Subject{member.Spec.Identity},
			RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: role},
		},
		&clusterv1beta1.InternalMemberCluster{ObjectMeta: owned(namespace, member.Name), Spec: clusterv1beta1.InternalMemberClusterSpec{
			State: clusterv1beta1.StateJoin, HeartbeatPeriodSeconds: member.Spec.HeartbeatPeriodSeconds,
		}},
	} {
		if err := h.client.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return nil
}

// relay passes the hub's wishes to the agent and the agent's reports to the MemberCluster.
func (h *hub) relay(ctx context.Context, member *clusterv1beta1.MemberCluster, channel *clusterv1beta1.InternalMemberCluster, state string) error {
	channel, err := loop.Patch(ctx, h.client, channel, func(channel *clusterv1beta1.InternalMemberCluster) {
		channel.Spec = clusterv1beta1.InternalMemberClusterSpec{State: state, HeartbeatPeriodSeconds: member.Spec.HeartbeatPeriodSeconds}
	})
	if err != nil {
		return err
	}
	joined := agentJoined(channel)
	reasons := map[metav1.ConditionStatus]string{
		metav1.ConditionTrue: "MemberClusterJoined", metav1.ConditionFalse: "MemberClusterLeft", metav1.ConditionUnknown: "MemberClusterJoinStateUnknown",
	}
	_, err = loop.PatchStatus(ctx, h.client, member, func(member *clusterv1beta1.MemberCluster) {
		member.Status.Reported = channel.Status.Reported
		for _, condition := range append(channel.Status.Conditions,
			metav1.Condition{Type: clusterv1beta1.ConditionReadyToJoin, Status: metav1.ConditionTrue, Reason: "MemberClusterReadyToJoin"},
			metav1.Condition{Type: clusterv1beta1.ConditionJoined, Status: joined, Reason: reasons[joined]}) {
			condition.ObservedGeneration = member.Generation
			meta.SetStatusCondition(&member.Status.Conditions, condition)
		}
	})
	return err
}

func agentJoined(channel *clusterv1beta1.InternalMemberCluster) metav1.ConditionStatus {
	if agent := channel.Status.Agent(clusterv1beta1.MemberAgent); agent != nil {
		if joined := meta.FindStatusCondition(agent.Conditions, clusterv1beta1.ConditionJoined); joined != nil {
			return joined.Status
		}
	}
	return metav1.ConditionUnknown
}

// leave does not wait for the namespace to go, so that it works without a namespace controller.
func (h *hub) leave(ctx context.Context, member *clusterv1beta1.MemberCluster, channel *clusterv1beta1.InternalMemberCluster) (time.Duration, error) {
	if !controllerutil.ContainsFinalizer(member, Finalizer) {
		return 0, nil
	}
	if channel != nil {
		if left := time.Until(member.DeletionTimestamp.Add(h.LeaveTimeout)); left > 0 && agentJoined(channel) == metav1.ConditionTrue {
			return left, h.relay(ctx, member, channel, clusterv1beta1.StateLeave)
		}
		if err := loop.Delete(ctx, h.client, channel); err != nil {
			return 0, err
		}
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: clusterv1beta1.MemberNamespace(member.Name)}}
	if err := h.client.Delete(ctx, namespace); client.IgnoreNotFound(err) != nil {
		return 0, err
	}
	_, err := loop.Patch(ctx, h.client, member, func(member *clusterv1beta1.MemberCluster) { controllerutil.RemoveFinalizer(member, Finalizer) })
	return 0, err
}
