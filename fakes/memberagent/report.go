package memberagent

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// report is the agent's own part of a status while it is being changed.
type report struct {
	entry      *clusterv1beta1.AgentStatus
	status     *clusterv1beta1.Reported
	generation int64
}

func (r *report) set(conditionType string, status metav1.ConditionStatus, reason string, since time.Duration) {
	meta.SetStatusCondition(&r.entry.Conditions, metav1.Condition{Type: conditionType, Status: status, Reason: reason, ObservedGeneration: r.generation})
	if since != 0 {
		meta.FindStatusCondition(r.entry.Conditions, conditionType).LastTransitionTime = metav1.NewTime(time.Now().Add(-since))
	}
}

func (r *report) beat() {
	r.entry.LastReceivedHeartbeat = metav1.Now()
	for i := range r.entry.Conditions {
		r.entry.Conditions[i].ObservedGeneration = r.generation
	}
}

func (r *report) join() {
	meta.RemoveStatusCondition(&r.entry.Conditions, conditionSilent)
	r.set(clusterv1beta1.ConditionJoined, metav1.ConditionTrue, "InternalMemberClusterJoined", 0)
	r.set(clusterv1beta1.ConditionHealthy, metav1.ConditionTrue, "InternalMemberClusterHealthy", 0)
	r.beat()
}

func (r *report) leave() {
	r.set(clusterv1beta1.ConditionJoined, metav1.ConditionFalse, "InternalMemberClusterLeft", 0)
}

// write applies a change on top of the given version of an object. A merge patch replaces the whole
// list of agents, so it works on the raw object: our types would drop what a newer API adds there.
func (a *Agent) write(ctx context.Context, object client.Object, change func(*report)) error {
	live, err := a.read(ctx, object)
	if err != nil || live.GetResourceVersion() != object.GetResourceVersion() {
		// The event for the newer version brings the cluster back.
		return err
	}
	return a.patch(ctx, live, change)
}

func (a *Agent) read(ctx context.Context, object client.Object) (*unstructured.Unstructured, error) {
	kind, err := a.client.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(kind)
	return live, a.client.Get(ctx, client.ObjectKeyFromObject(object), live)
}

func (a *Agent) patch(ctx context.Context, live *unstructured.Unstructured, change func(*report)) error {
	raw, _, _ := unstructured.NestedMap(live.Object, "status")
	status := &clusterv1beta1.Reported{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw, status); err != nil {
		return err
	}
	index := slices.IndexFunc(status.AgentStatus, func(entry clusterv1beta1.AgentStatus) bool { return entry.Type == clusterv1beta1.MemberAgent })
	if index < 0 {
		index = len(status.AgentStatus)
		status.AgentStatus = append(status.AgentStatus, clusterv1beta1.AgentStatus{Type: clusterv1beta1.MemberAgent})
	}
	change(&report{entry: &status.AgentStatus[index], status: status, generation: live.GetGeneration()})
	changed, err := runtime.DefaultUnstructuredConverter.ToUnstructured(status)
	if err != nil {
		return err
	}
	_, err = loop.PatchStatus(ctx, a.client, live, func(object *unstructured.Unstructured) {
		entries, _ := raw["agentStatus"].([]any)
		if index == len(entries) {
			entries = append(entries, map[string]any{})
		}
		maps.Copy(entries[index].(map[string]any), changed["agentStatus"].([]any)[index].(map[string]any))
		changed["agentStatus"] = entries
		object.Object["status"] = overlay(raw, changed)
	})
	return err
}

// overlay sets in base every field of top, and returns it.
func overlay(base, top map[string]any) map[string]any {
	if base == nil {
		return top
	}
	for key, value := range top {
		if nested, isObject := value.(map[string]any); isObject {
			existing, _ := base[key].(map[string]any)
			value = overlay(existing, nested)
		}
		base[key] = value
	}
	return base
}
