package placer

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// annotationEvicting holds on a policy snapshot the UID of the eviction that has taken a cluster out of its picks.
// One write does both, so a restart neither forgets the decision nor makes it again.
const annotationEvicting = "fleetproof.dev/evicting"

// evictNext takes one eviction a step further, and reports whether there was any. The placement may be nil.
func (p *placer) evictNext(ctx context.Context, name key, placed object) (bool, error) {
	open := slices.DeleteFunc(p.objects[api.KindEviction].Under(name.String()), func(o object) bool {
		return len(api.Typed[api.ClusterResourcePlacementEviction](o).Status.Conditions) > 0
	})
	if len(open) == 0 {
		return false, nil
	}
	stored := slices.MinFunc(open, func(a, b object) int { return cmp.Compare(a.GetName(), b.GetName()) })
	if placed == nil {
		return true, p.refuseEviction(ctx, stored, api.MessageNoPlacement)
	}
	placement := api.Typed[api.ResourcePlacement](placed)
	if placement.DeletionTimestamp != nil {
		return true, p.refuseEviction(ctx, stored, api.MessageDeleting)
	} else if placement.Spec.Policy.PlacementType == api.PickFixed {
		return true, p.refuseEviction(ctx, stored, "A PickFixed placement cannot be evicted")
	}
	picks, snapshot := p.recordedPicks(placement)
	if snapshot == nil {
		// Scheduling brings it back.
		return false, nil
	}
	r := p.newRollout(placement, picks, version{})
	if i := slices.IndexFunc(open, func(o object) bool { return string(o.GetUID()) == snapshot.GetAnnotations()[annotationEvicting] }); i >= 0 {
		return true, r.finishEviction(ctx, open[i])
	}
	c := r.cluster(api.Typed[api.ClusterResourcePlacementEviction](stored).Spec.Cluster)
	if c == nil {
		return true, p.refuseEviction(ctx, stored, api.MessageNotPicked)
	}
	if allowed, err := r.mayEvict(ctx, c); err != nil {
		return true, err
	} else if !allowed {
		return true, p.endEviction(ctx, stored, false)
	}
	return true, update(ctx, p, snapshot, func(o object) {
		annotate(o, annotationEvicting, string(stored.GetUID()))
		annotate(o, annotationPicks, encode(slices.DeleteFunc(picks, func(p pick) bool { return p.Name == c.name })))
	})
}

// mayEvict reads the budget afresh, since it may have been created a moment before the eviction.
func (r *rollout) mayEvict(ctx context.Context, c *cluster) (bool, error) {
	if len(c.works) == 0 {
		// Either its Works are on their way out already, or nothing has been placed.
		return !c.picked, nil
	} else if !c.available() || answers(c.works[0].Spec.ApplyStrategy)[0] == workv1beta1.ConditionDiffReported {
		return true, nil
	}
	stored, _ := api.Empty(api.GroupVersion.WithKind(api.KindBudget))
	if err := r.loop.Client.Get(ctx, keyOf(r.placement), stored); err != nil {
		return client.IgnoreNotFound(err) == nil, client.IgnoreNotFound(err)
	}
	budget := api.Typed[api.ClusterResourcePlacementDisruptionBudget](stored).Spec
	var needed int
	switch countless := r.placement.Spec.Policy.PlacementType != api.PickN; {
	case countless && (budget.MaxUnavailable != nil || (budget.MinAvailable != nil && budget.MinAvailable.Type == intstr.String)):
		return false, nil
	case budget.MaxUnavailable != nil:
		needed = r.target() - r.scaled(budget.MaxUnavailable)
	case budget.MinAvailable != nil:
		needed = r.scaled(budget.MinAvailable)
	}
	return len(slices.DeleteFunc(slices.Clone(r.clusters), func(other *cluster) bool { return other == c || !other.available() })) >= needed, nil
}

func (r *rollout) finishEviction(ctx context.Context, stored object) error {
	if c := r.cluster(api.Typed[api.ClusterResourcePlacementEviction](stored).Spec.Cluster); c != nil && len(c.works) > 0 {
		return r.write(ctx, c)
	}
	return r.endEviction(ctx, stored, true)
}

func (p *placer) refuseEviction(ctx context.Context, stored object, message string) error {
	var status api.EvictionStatus
	meta.SetStatusCondition(&status.Conditions, condition(api.ConditionValid, false, stored.GetGeneration(), "Invalid", message))
	return updateStatus(ctx, p, stored, &status)
}

func (p *placer) endEviction(ctx context.Context, stored object, executed bool) error {
	var status api.EvictionStatus
	meta.SetStatusCondition(&status.Conditions, condition(api.ConditionValid, true, stored.GetGeneration(), "Valid", ""))
	meta.SetStatusCondition(&status.Conditions, condition(api.ConditionExecuted, executed, stored.GetGeneration(), "Decided", ""))
	return updateStatus(ctx, p, stored, &status)
}
