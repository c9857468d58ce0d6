package placer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	api "github.com/fleetproof/fleetproof/internal/placementapi"
)

// annotationOverrides holds on a run the overrides as they were when it was initialized.
const annotationOverrides = "fleetproof.dev/overrides"

// errAbandoned ends a run for good. Any other error is tried again.
var errAbandoned = errors.New("the run cannot go on")

func abandon(format string, arguments ...any) error {
	return fmt.Errorf("%w: %s", errAbandoned, fmt.Sprintf(format, arguments...))
}

// run is one pass over a staged update run.
type run struct {
	*api.StagedUpdateRun
	// rollout is that of the run's version, once that is known.
	*rollout
	stored object
}

// advanceRuns returns how long it is until a timed wait ends, if one is under way. The placement may be nil.
func (p *placer) advanceRuns(ctx context.Context, name key, placed object) (wait time.Duration, err error) {
	for _, stored := range p.objects[api.Scoped(api.KindRun, name.Namespace)].Under(name.String()) {
		r := &run{StagedUpdateRun: api.Typed[api.StagedUpdateRun](stored), rollout: &rollout{placer: p}, stored: stored}
		if placed != nil && placed.GetDeletionTimestamp() == nil {
			r.placement = api.Typed[api.ResourcePlacement](placed)
		}
		if err := r.reconcile(ctx); err != nil || p.unseen.any(name) {
			return 0, client.IgnoreNotFound(err)
		}
		wait = min(cmp.Or(wait, r.recheck), cmp.Or(r.recheck, wait))
	}
	return wait, nil
}

func (r *run) reconcile(ctx context.Context) (err error) {
	conditions, failed := &r.Status.Conditions, api.ConditionSucceeded
	switch {
	case r.DeletionTimestamp != nil:
		return r.release(ctx)
	case !controllerutil.ContainsFinalizer(r.stored, finalizer):
		return update(ctx, r.placer, r.stored, func(o object) { controllerutil.AddFinalizer(o, finalizer) })
	case meta.IsStatusConditionFalse(*conditions, api.ConditionInitialized) || meta.FindStatusCondition(*conditions, api.ConditionSucceeded) != nil:
		return nil
	case !meta.IsStatusConditionTrue(*conditions, api.ConditionInitialized):
		failed, err = api.ConditionInitialized, r.initialize(ctx)
	default:
		if err = r.resume(); err == nil && (r.Spec.State == api.Run || r.Spec.State == api.Stop) {
			err = r.takeStages(ctx)
		}
	}
	if errors.Is(err, errAbandoned) {
		if r.mark(conditions, failed, false, "Abandoned", err.Error()); failed == api.ConditionSucceeded {
			r.mark(conditions, api.ConditionProgressing, false, "Abandoned", "")
		}
	} else if err != nil {
		return err
	}
	for i := range *conditions {
		(*conditions)[i].ObservedGeneration = r.Generation
	}
	if len(*conditions) == 0 {
		return nil
	}
	return updateStatus(ctx, r.placer, r.stored, &r.Status)
}

func (r *run) mark(conditions *[]metav1.Condition, conditionType string, holds bool, reason, message string) {
	meta.SetStatusCondition(conditions, condition(conditionType, holds, r.Generation, reason, message))
}

func (r *run) release(ctx context.Context) error {
	request, _ := api.Empty(api.GroupVersion.WithKind(api.Scoped(api.KindRequest, r.Namespace)))
	if err := r.loop.Client.DeleteAllOf(ctx, request, client.InNamespace(r.Namespace), client.MatchingLabels{api.LabelRun: r.Name}); err != nil {
		return err
	}
	return update(ctx, r.placer, r.stored, func(o object) { controllerutil.RemoveFinalizer(o, finalizer) })
}

// initialize fixes the run's stages, version and overrides. The status stays empty while it waits for the event of a write.
func (r *run) initialize(ctx context.Context) error {
	strategy := r.objects[api.Scoped(api.KindStrategy, r.Namespace)].Get(r.Namespace, r.Spec.Strategy)
	if strategy == nil {
		// The strategy may have been created a moment before the run.
		strategy, _ = api.Empty(api.GroupVersion.WithKind(api.Scoped(api.KindStrategy, r.Namespace)))
		if err := r.loop.Client.Get(ctx, key{Namespace: r.Namespace, Name: r.Spec.Strategy}, strategy); err != nil {
			return cmp.Or(client.IgnoreNotFound(err), abandon("there is no strategy %s", r.Spec.Strategy))
		}
	}
	status, err := r.plan(&api.Typed[api.StagedUpdateStrategy](strategy).Spec)
	if err != nil {
		return err
	}
	if overrides := encode(r.overridesFor(r.placement)); overrides != r.Annotations[annotationOverrides] {
		return update(ctx, r.placer, r.stored, func(o object) { annotate(o, annotationOverrides, overrides) })
	}
	if status.Index = r.Spec.Index; status.Index == "" {
		selected, invalid := r.selectObjects(r.placement)
		if invalid != nil {
			return abandon("%v", invalid)
		}
		if status.Index, err = r.recordSelection(ctx, r.placement, selected); err != nil {
			return err
		}
	} else if r.snapshot(status.Index) == nil {
		return abandon("there is no snapshot %s", status.Index)
	}
	r.Status = status
	r.mark(&r.Status.Conditions, api.ConditionInitialized, true, "Initialized", "")
	return nil
}

func (r *run) snapshot(index string) object {
	for _, snapshot := range r.snapshots(api.KindResourceSnapshot, keyOf(r.placement)) {
		if strconv.Itoa(indexOf(api.KindResourceSnapshot, snapshot)) == index {
			return snapshot
		}
	}
	return nil
}

// resume abandons a run whose plan would not be the same today, and otherwise works out what each cluster is to have.
func (r *run) resume() error {
	now, err := r.plan(r.Status.Strategy)
	if err != nil {
		return err
	}
	sameClusters := func(a, b api.StageStatus) bool {
		return slices.EqualFunc(a.Clusters, b.Clusters, func(a, b api.StagedCluster) bool { return a.Name == b.Name })
	}
	snapshot := r.snapshot(r.Status.Index)
	switch {
	case now.PolicyIndex != r.Status.PolicyIndex || now.ClusterCount != r.Status.ClusterCount:
		return abandon("the policy has changed")
	case !reflect.DeepEqual(now.ApplyStrategy, r.Status.ApplyStrategy):
		return abandon("the apply strategy has changed")
	case !slices.EqualFunc(now.Stages, r.Status.Stages, sameClusters):
		return abandon("the clusters of a stage have changed")
	case snapshot == nil:
		return abandon("snapshot %s is gone", r.Status.Index)
	}
	picks, _ := r.recordedPicks(r.placement)
	r.rollout = r.newRollout(r.placement, picks, version{r.Status.Index, annotated[[]object](snapshot, annotationObjects), annotated[[]*api.Override](r.stored, annotationOverrides)})
	return nil
}
