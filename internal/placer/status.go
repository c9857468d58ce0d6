package placer

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// mostFailures is how many the CRD lets a cluster list.
const mostFailures = 100

func condition(conditionType string, holds bool, generation int64, reason, message string) metav1.Condition {
	status := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[holds]
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message, ObservedGeneration: generation}
}

func setCondition(conditions *[]metav1.Condition, placement placement, conditionType string, holds bool, reason, message string) {
	meta.SetStatusCondition(conditions, condition(conditionType, holds, placement.Generation, reason, message))
}

// setStages sets the conditions of the stages that have been reached, which end with the first that does not hold, and removes the others.
func setStages(conditions *[]metav1.Condition, placement placement, prefix string, stages []string, holds func(stage string) bool) {
	var reached []string
	for _, stage := range stages {
		reached = append(reached, prefix+stage)
		if !holds(stage) {
			setCondition(conditions, placement, prefix+stage, false, "Not"+stage, "")
			break
		}
		setCondition(conditions, placement, prefix+stage, true, stage, "")
	}
	*conditions = slices.DeleteFunc(*conditions, func(c metav1.Condition) bool {
		return c.Type != prefix+api.ConditionScheduled && !slices.Contains(reached, c.Type)
	})
}

func (r *rollout) status(selected []object) api.PlacementStatus {
	placement, before := r.placement, r.placement.Status
	status := api.PlacementStatus{Conditions: before.Conditions, ObservedResourceIndex: r.index}
	for _, o := range selected {
		kind := o.GroupVersionKind()
		status.SelectedResources = append(status.SelectedResources, api.Resource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Namespace: o.GetNamespace(), Name: o.GetName()})
	}
	stages := append([]string{api.ConditionRolloutStarted, api.ConditionOverridden, api.ConditionWorkSynchronized}, answers(placement.Spec.Strategy.ApplyStrategy)...)
	external, indexes := placement.Spec.Strategy.Type == api.External, map[string]bool{}
	for _, c := range r.clusters {
		if !c.picked {
			continue
		}
		entry := api.ClusterStatus{ClusterName: c.name, ObservedResourceIndex: r.index}
		if i := slices.IndexFunc(before.Clusters, func(old api.ClusterStatus) bool { return old.ClusterName == c.name }); i >= 0 {
			entry.Conditions = before.Clusters[i].Conditions
		}
		setCondition(&entry.Conditions, placement, api.ConditionScheduled, true, "Picked", "")
		started := c.current()
		if external {
			// Whatever a run has given the cluster is what it is to have.
			if c.invalid, started = nil, len(c.works) > 0; started {
				entry.ObservedResourceIndex = c.works[0].Labels[api.LabelWorkIndex]
			}
			indexes[entry.ObservedResourceIndex] = true
		}
		setStages(&entry.Conditions, placement, "", stages, func(stage string) bool { return c.reached(stage, started) })
		if started {
			entry.FailedPlacements = c.failures()
		}
		status.Clusters = append(status.Clusters, entry)
	}
	if len(status.Clusters) == 0 {
		stages = nil
	} else if len(indexes) == 1 {
		status.ObservedResourceIndex = status.Clusters[0].ObservedResourceIndex
	}
	setCondition(&status.Conditions, placement, placement.Kind+api.ConditionScheduled, r.picks == r.target(), "SchedulingEnded", "")
	setStages(&status.Conditions, placement, placement.Kind, stages, func(stage string) bool {
		return !slices.ContainsFunc(status.Clusters, func(entry api.ClusterStatus) bool { return !meta.IsStatusConditionTrue(entry.Conditions, stage) })
	})
	return status
}

func (c *cluster) reached(stage string, started bool) bool {
	switch stage {
	case api.ConditionRolloutStarted:
		return c.invalid != nil || started
	case api.ConditionOverridden, api.ConditionWorkSynchronized:
		return c.invalid == nil
	}
	return !slices.ContainsFunc(c.works, func(work *workv1beta1.Work) bool { return answer(work, stage).Status != metav1.ConditionTrue })
}

func (c *cluster) failures() (failed []api.FailedResource) {
	for _, work := range c.works {
		for _, manifest := range work.Status.ManifestConditions {
			id := manifest.Identifier
			if i := slices.IndexFunc(manifest.Conditions, func(c metav1.Condition) bool {
				return c.Status == metav1.ConditionFalse && c.ObservedGeneration == work.Generation
			}); i >= 0 {
				failed = append(failed, api.FailedResource{Resource: api.Resource{Group: id.Group, Version: id.Version, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}, Condition: manifest.Conditions[i]})
			}
		}
	}
	return failed[:min(len(failed), mostFailures)]
}

func (p *placer) writeStatus(ctx context.Context, stored object, status api.PlacementStatus) error {
	_, err := patchStatus(ctx, p, stored, &status)
	return client.IgnoreNotFound(err)
}
